import { posix } from "node:path";
import { matcher } from "#core/policy/paths.ts";
import { HOME_DIR, WORK_DIR, type Workspace } from "../../../context.ts";
import type { InstallSite, Root } from "../../ecosystem.ts";
import { stampOf, updateLayer } from "../../lockfiles.ts";
import { digest, type Source } from "../../source.ts";
import { quote } from "../../text.ts";
import { toolStamp } from "../../tools.ts";
import { type Neighbour, nameIn } from "./neighbours.ts";
import { pinsOf, relock } from "./poetry.ts";
import { isPlain, MANIFESTS, REQUIREMENT_FILES, requirementsOf } from "./requirements.ts";

export const venvOf = (dir: string): string => `${HOME_DIR}/.venvs/${digest(dir).slice(0, 8)}`;

/** Sources of extension modules count too: the install compiles them. */
const isInstallInput = matcher(
  [...MANIFESTS, ...REQUIREMENT_FILES, "tox.ini", "*.{c,cc,cpp,h,pyx,pxd,rs}"].map((glob) => `**/${glob}`),
);

/** A workspace has no tags, from which these tools would take the version. */
const PRETEND_VERSION = ["SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "POETRY_DYNAMIC_VERSIONING_BYPASS"];

/** The project is installed as editable. Every workspace lies at the same path, so each imports its own tree. */
export function installer(
  { dir, usesUv, neighbours }: { dir: string; usesUv: boolean; neighbours: Neighbour[] },
  tools: string[],
  mypy?: string,
): Pick<Root, "install" | "update"> {
  const venv = venvOf(dir);
  const lockfile = posix.join(dir, usesUv ? "uv.lock" : "poetry.lock");
  const inputsOf = (source: Source) =>
    [...new Set([{ dir }, ...neighbours].flatMap((folder) => source.under(folder.dir)))].filter((path) =>
      isInstallInput(path),
    );
  const isFromIndex = (requirement: string) =>
    isPlain(requirement) && !neighbours.some(({ name }) => name === nameIn(requirement));
  const variables = [
    ...PRETEND_VERSION.map((name) => `${name}=999.0.0`),
    `PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_PROGRESS_BAR=off UV_PROJECT_ENVIRONMENT=${venv}`,
    "UV_PYTHON=python3 UV_PYTHON_DOWNLOADS=never UV_LINK_MODE=copy UV_COMPILE_BYTECODE=1",
  ];
  const inRoot = (script: string) => `cd ${quote(dir)} && export ${variables.join(" ")} && ${script}`;
  const words = (items: string[]) => [...new Set(items)].map(quote).join(" ");
  const online = { network: true };

  async function withPip({ must, attempt, base }: InstallSite, workspace: Workspace, source: Source) {
    const { installable, extras, files, runtime, forTesting, foreseen } = await requirementsOf(source, dir);
    const pip = `${venv}/bin/python -m pip`;
    const nearby = neighbours
      .filter(({ isLinked }) => !isLinked)
      .map((other) => `-e ${quote(posix.join(WORK_DIR, other.dir))}`)
      .join(" ");
    const self = (suffix: string) => `${nearby} ${installable ? `-e ${quote(`.${suffix}`)}` : words(runtime)}`;
    const theirs = await Promise.all(neighbours.map((other) => requirementsOf(source, other.dir)));
    const listed = files.map((file) => `-r ${quote(file)}`).join(" ");
    const everything = `${self(extras.length > 0 ? `[${extras}]` : "")} ${listed} ${words([...forTesting, ...tools])}`;
    const wheels = words(
      [
        ...runtime,
        ...forTesting,
        ...foreseen,
        ...tools,
        ...theirs.flatMap((other) => [...other.runtime, ...other.foreseen]),
      ].filter(isFromIndex),
    );

    await must(workspace, `test -d ${venv} || python3 -m venv ${venv}`);
    if (source !== base && base.has(lockfile)) await must(workspace, inRoot(relock(await base.text(lockfile))), online);
    const pins = base.has(lockfile) ? pinsOf(String(await workspace.read(lockfile))) : "";
    if (pins) await workspace.write(`${venv}.pins`, pins);
    // Versions that were locked for another Python may not install on this one.
    for (const pinned of pins ? [`-c ${venv}.pins`, ""] : [""]) {
      const download = `${pip} download ${pinned} --only-binary=:all: -d /tmp/wheels ${wheels}`;
      const install = `${pip} install ${pinned} ${everything}`;
      const fetched = await attempt(workspace, inRoot(download), online);
      if (fetched && (await attempt(workspace, inRoot(`${install} --no-index -f /tmp/wheels`)))) return;
      // Source distributions and setup.py only say what they need by running.
      if (await attempt(workspace, inRoot(install), online)) return;
    }
    // Lists for development often hold one tool that cannot be installed any more, and that no test needs.
    const essential = files.includes("requirements.txt") ? "-r requirements.txt" : "";
    await must(workspace, inRoot(`${pip} install ${self("")} ${essential} ${words(tools)}`), online);
    for (const requirement of [...forTesting, ...foreseen].filter(isFromIndex)) {
      await attempt(workspace, inRoot(`${pip} install ${quote(requirement)}`), online);
    }
  }

  async function withUv({ must, attempt, base }: InstallSite, workspace: Workspace, source: Source) {
    const { extras, groups } = await requirementsOf(source, dir);
    const home = `${HOME_DIR}/.uv-tool`;
    const uv = `PATH="$PATH:${home}/bin" uv`;
    const chosen = [
      ...extras.map((name) => `--extra ${quote(name)}`),
      ...groups.map((name) => `--group ${quote(name)}`),
    ];
    const sync = `${uv} sync --frozen --inexact --all-packages ${chosen.join(" ")}`;
    const obtain = `python3 -m venv ${home} && ${home}/bin/pip install --only-binary=:all: uv`;

    await must(workspace, `${uv} --version || { ${obtain}; }`, online);
    if (source !== base || !base.has(lockfile)) await must(workspace, inRoot(`${uv} lock`), online);
    await attempt(workspace, inRoot(`${sync} --no-install-workspace --no-build`), online);
    if (!(await attempt(workspace, inRoot(`${sync} --offline`)))) await must(workspace, inRoot(sync), online);
    await must(workspace, inRoot(`${uv} pip install --python ${venv} ${words(tools)}`), online);
  }

  const build = (site: InstallSite, source: Source) => (workspace: Workspace) =>
    (usesUv ? withUv : withPip)(site, workspace, source);

  return {
    async install(site) {
      const { job, base } = site;
      const key = `python-${digest([dir, tools, stampOf(base, [...inputsOf(base), lockfile]), toolStamp(["python3"])])}`;
      const layer = await job.layer(key, { tree: base.tree }, async (workspace) => {
        await build(site, base)(workspace);
        // Mypy trusts its cache for a file of the same time and size. With a time that none has, it goes by content.
        const backdate = "find . -name '*.py*' -type f -exec touch -t 200001010000 {} +";
        if (mypy)
          await site.attempt(workspace, inRoot(`${backdate} && MYPY_CACHE_DIR=${venv}/.mypy ${venv}/bin/${mypy}`));
      });
      return { layers: [layer] };
    },
    async update(site, installed, patched) {
      const { job, base } = site;
      const inputs = inputsOf(patched);
      const key = stampOf(patched, inputs);
      if (key === stampOf(base, inputsOf(base))) return installed;
      // Only the manifests come from the patch: none of its modules runs while the network can be reached.
      const files = new Map<string, Buffer | null>();
      for (const path of inputs) files.set(path, (await job.mirror.read(patched.tree, path)) ?? null);
      const tree = await job.mirror.withFiles(base.tree, files);
      const tracked = base.has(lockfile) ? [lockfile] : [];
      return updateLayer(site, { key, tree, below: installed.layers, tracked, build: build(site, patched) });
    },
  };
}

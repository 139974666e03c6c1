import { posix } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { matcher } from "#core/policy/paths.ts";
import { HOME_DIR, type Layer, WORK_DIR, type Workspace } from "../../../context.ts";
import type { Installed, InstallSite, Root } from "../../ecosystem.ts";
import { PROBES_DIR, placeProbes } from "../../probes.ts";
import { digest, isInside, json, relativeTo, type Source, strings, type Table, table } from "../../source.ts";
import { quote } from "../../text.ts";
import { toolStamp } from "../../tools.ts";
import { DEPENDENCY_FIELDS, dependenciesOf, INSTALL_SCRIPTS, scriptsOf } from "./manifest.ts";

const TOOLS_DIR = `${HOME_DIR}/.node-tools`;
export const TOOLS_BIN = `${TOOLS_DIR}/node_modules/.bin`;

export interface Manager {
  name: string;
  /** The package that provides it, at the repository's version. */
  provider?: string;
  lockfile: string;
  /** Installs with no script running, and updates the lockfile as far as the manifests require. */
  fetch: string;
}

/** Its lockfiles name yarn's own alias of the registry, which is swapped for the machine's registry while it installs. */
const YARN_CLASSIC = [
  "{ alias=$(cd / && env -u npm_config_registry yarn --silent config get registry); own=$(npm config get registry)",
  `own=\${own%/}; touch yarn.lock; grep -qF "$own/" yarn.lock && ! grep -qF "$alias/" yarn.lock && alias=$own`,
  'sed -i "s#$alias/#$own/#" yarn.lock',
  'YARN_REGISTRY=$own yarn install --ignore-scripts --ignore-engines --non-interactive && sed -i "s#$own/#$alias/#" yarn.lock; }',
].join("; ");

export async function managerOf(source: Source, dir: string, manifest: Table): Promise<Manager> {
  const has = (name: string) => source.has(posix.join(dir, name));
  const head = async (name: string) => (await source.text(posix.join(dir, name))).slice(0, 400);
  const [, named, version] = /^(npm|pnpm|yarn)@(\d[\w.-]*)/.exec(String(manifest.packageManager)) ?? [];

  if (named === "pnpm" || (!named && (has("pnpm-lock.yaml") || has("pnpm-workspace.yaml")))) {
    const format = /lockfileVersion: '?(\d)/.exec(await head("pnpm-lock.yaml"))?.[1];
    const provider = `pnpm@${version ?? (format === "5" ? 7 : format === "6" ? 8 : 10)}`;
    const fetch = "pnpm install --ignore-scripts --no-frozen-lockfile --reporter=append-only";
    return { name: "pnpm", provider, lockfile: "pnpm-lock.yaml", fetch };
  }
  if (named === "yarn" || (!named && has("yarn.lock") && !has("package-lock.json"))) {
    const classic = version ? version.startsWith("1.") : !(await head("yarn.lock")).includes("__metadata");
    const modern =
      'YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=0 YARN_ENABLE_TELEMETRY=0 YARN_HTTPS_PROXY="$HTTPS_PROXY" ' +
      "yarn install --mode=skip-build";
    return {
      name: "yarn",
      provider: classic ? `yarn@${version ?? 1}` : `@yarnpkg/cli-dist@${version ?? 4}`,
      lockfile: "yarn.lock",
      fetch: classic ? YARN_CLASSIC : modern,
    };
  }
  const install = "npm install --ignore-scripts --no-audit --no-fund --include=dev";
  const lockfile = has("npm-shrinkwrap.json") ? "npm-shrinkwrap.json" : "package-lock.json";
  // Many repositories only install under the rules for peers that npm had when they were written.
  const fetch = `out=$(${install} 2>&1) || case "$out" in *ERESOLVE*) ${install} --legacy-peer-deps;; *) echo "$out"; false;; esac`;
  return { name: "npm", lockfile, fetch };
}

const INSTALL_FIELDS = [
  ...DEPENDENCY_FIELDS,
  ..."name version license bin engines os cpu funding workspaces overrides resolutions pnpm packageManager".split(" "),
  ..."private dependenciesMeta peerDependenciesMeta bundleDependencies installConfig".split(" "),
];
const isInstallInput = matcher([
  "{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,pnpm-workspace.yaml,patches}",
  ".yarn/{releases,plugins,patches,cache}",
]);

/**
 * All that an install may see. With no source in it, a layer cannot hold anything built from source that a patch
 * later changes, and it serves every commit that has the same manifests.
 */
async function installInputs(source: Source, dir: string, manifests: Map<string, Table>) {
  const written = new Map<string, Buffer>();
  const local: string[] = [];
  for (const [folder, manifest] of manifests) {
    const fields = Object.entries(manifest).filter(([field]) => INSTALL_FIELDS.includes(field));
    // Lockfiles record whether there are such scripts, so they stay, emptied.
    const scripts = INSTALL_SCRIPTS.filter((name) => name in scriptsOf(manifest)).map((name) => [name, "exit 0"]);
    const reduced = { ...Object.fromEntries(fields), scripts: Object.fromEntries(scripts) };
    written.set(posix.join(folder, "package.json"), Buffer.from(JSON.stringify(reduced, null, 2)));
    for (const bin of [...strings(manifest.bin), ...strings(Object.values(table(manifest.bin)))]) {
      if (source.has(posix.join(folder, bin)))
        written.set(posix.join(folder, bin), Buffer.from("#!/usr/bin/env node\n"));
    }
    for (const spec of Object.values(dependenciesOf(manifest))) {
      const target = /^(?:file:|link:|portal:|(?=\.\.?\/))(.*)/.exec(spec)?.[1];
      if (target && !manifests.has(posix.join(folder, target, "."))) local.push(posix.join(folder, target, "."));
    }
  }
  const copied = source.paths.filter(
    (path) => (isInside(dir, path) && isInstallInput(relativeTo(dir, path))) || local.some((at) => isInside(at, path)),
  );
  const blobs = new Map(copied.map((path) => [path, String(source.blob(path))]));
  return { written, copied: blobs, key: digest([[...written].map(String), [...blobs]]) };
}

type Inputs = Awaited<ReturnType<typeof installInputs>>;

/** `manifestsOf` gives the root's and its workspaces' manifests, by folder. */
export function installer(
  dir: string,
  manager: Manager,
  manifestsOf: (source: Source) => Promise<Map<string, Table>>,
): Pick<Root, "install" | "update"> {
  const lockfile = posix.join(dir, manager.lockfile);
  const stateFile = `${PROBES_DIR}/modules-${digest(dir)}.json`;
  const modules = (verb: string) => `node ${PROBES_DIR}/node-modules.cjs ${verb} ${stateFile}`;
  const needsNothing = (manifests: Map<string, Table>) =>
    manifests.size === 1 && Object.keys(dependenciesOf(table(manifests.get(dir)))).length === 0;

  async function inputTree({ job: { mirror }, base }: InstallSite, inputs: Inputs): Promise<string> {
    const files = new Map<string, Buffer>(inputs.written);
    const contents = await mirror.readBlobs([...inputs.copied.values()]);
    for (const [index, path] of [...inputs.copied.keys()].entries()) files.set(path, contents[index] as Buffer);
    // Always the base's: a lockfile that a patch wrote could point any name at any code.
    const locked = await mirror.read(base.tree, lockfile);
    if (locked) files.set(lockfile, locked);
    return mirror.withFiles(String(await mirror.git(["mktree"], { input: "" })).trim(), files);
  }

  async function build(site: InstallSite, source: Source, inputs: Inputs, below: Layer[]): Promise<Installed> {
    const { job, base, must, attempt } = site;
    const key = `js-${digest([dir, inputs.key, base.blob(lockfile), manager, toolStamp(["node"]), below])}`;
    const tree = await inputTree(site, inputs);
    const inRoot = (script: string) => `cd ${quote(dir)} && export PATH=${TOOLS_BIN}:"$PATH" && ${script}`;

    const layer = await job.layer(key, { tree, layers: below }, async (workspace) => {
      await placeProbes(workspace, ["node-modules.cjs"]);
      if (manager.provider && below.length === 0) {
        const tool = `npm install --prefix ${TOOLS_DIR} --ignore-scripts --no-audit --no-fund ${quote(manager.provider)}`;
        await must(workspace, tool, { network: true });
      }
      await must(workspace, inRoot(manager.fetch), { network: true });
      await must(workspace, inRoot(modules("survey")));
      // A script that fails offline usually downloads something. Those that still fail are rarely needed by tests.
      if (!(await attempt(workspace, inRoot(modules("build"))))) {
        await attempt(workspace, inRoot(modules("build")), { network: true });
      }
      const locked = await workspace.read(posix.join(WORK_DIR, lockfile));
      if (locked) await workspace.write(`${stateFile}.lock`, locked);
    });

    const layers = [...below, layer];
    const look = async <Value>(read: (workspace: Workspace) => Promise<Value>) => {
      await using workspace = await job.workspace(tree, layers);
      return await read(workspace);
    };
    const state = await job.cached(`${key}-state`, () =>
      look(async (workspace) => json(String(await workspace.read(stateFile)))),
    );
    const [swapped] = below.length > 0 ? strings(state.swapped) : [];
    if (swapped) {
      const message = `A dependency that the patch adds replaces the program \`${swapped}\`, which the checks rely on. Remove it.`;
      throw new AgentikasError("install-failed", message);
    }
    const locked =
      source !== base && base.has(lockfile) && (await look((workspace) => workspace.read(`${stateFile}.lock`)));
    const compile = (workspace: Workspace) =>
      attempt(workspace, inRoot(modules("compile")), { network: true }).then(() => {});
    return {
      layers,
      files: locked ? new Map([[lockfile, locked]]) : undefined,
      deferred: {
        names: strings(state.native),
        key,
        build: () => job.layer(`${key}-native`, { tree, layers }, compile),
      },
    };
  }

  return {
    async install(site) {
      const manifests = await manifestsOf(site.base);
      return needsNothing(manifests)
        ? { layers: [] }
        : build(site, site.base, await installInputs(site.base, dir, manifests), []);
    },
    async update(site, installed, patched) {
      const inputsOf = async (source: Source) => installInputs(source, dir, await manifestsOf(source));
      const [before, after] = [await inputsOf(site.base), await inputsOf(patched)];
      if (before.key === after.key) return installed;
      if (installed.layers.length === 0 && needsNothing(await manifestsOf(patched))) return installed;
      return build(site, patched, after, installed.layers);
    },
  };
}

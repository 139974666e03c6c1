import { posix } from "node:path";
import { matcher } from "#core/policy/paths.ts";
import { HOME_DIR, type Workspace } from "../../../context.ts";
import type { Installed, InstallSite, Root } from "../../ecosystem.ts";
import { updateLayer, withBaseLockfiles } from "../../lockfiles.ts";
import { PROBES_DIR, placeProbes } from "../../probes.ts";
import { digest, isInside, json, relativeTo, type Source, strings, type Table, table } from "../../source.ts";
import { quote } from "../../text.ts";
import { toolStamp } from "../../tools.ts";
import { DEPENDENCY_FIELDS, dependenciesOf, INSTALL_SCRIPTS, linkedFrom, scriptsOf } from "./manifest.ts";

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
    // With this file in place, it would keep its copy of a `file:` dependency that has changed.
    const old =
      "rm -f node_modules/.yarn-integrity && yarn install --ignore-scripts --ignore-engines --non-interactive";
    const modern =
      "YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=0 YARN_ENABLE_TELEMETRY=0 " +
      "yarn install --mode=skip-build";
    return {
      name: "yarn",
      provider: classic ? `yarn@${version ?? 1}` : `@yarnpkg/cli-dist@${version ?? 4}`,
      lockfile: "yarn.lock",
      fetch: classic ? old : modern,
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
    local.push(...linkedFrom(folder, manifest).filter((target) => !manifests.has(target)));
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
  const inRoot = (script: string) => `cd ${quote(dir)} && export PATH=${TOOLS_BIN}:"$PATH" && ${script}`;
  const modules = (verb: string) => inRoot(`node ${PROBES_DIR}/node-modules.cjs ${verb} ${stateFile}`);
  const needsNothing = (manifests: Map<string, Table>) =>
    manifests.size === 1 && Object.keys(dependenciesOf(table(manifests.get(dir)))).length === 0;

  async function prepare(site: InstallSite, inputs: Inputs, forBase: boolean) {
    const {
      job: { mirror },
      base,
      must,
      attempt,
    } = site;
    const files = new Map<string, Buffer>(inputs.written);
    const contents = await mirror.readBlobs([...inputs.copied.values()]);
    for (const [index, path] of [...inputs.copied.keys()].entries()) files.set(path, contents[index] as Buffer);
    const empty = String(await mirror.git(["mktree"], { input: "" })).trim();
    return {
      key: `js-${digest([dir, inputs.key, base.blob(lockfile), manager, toolStamp(["node"])])}`,
      tree: await withBaseLockfiles(site, await mirror.withFiles(empty, files), [lockfile]),
      async build(workspace: Workspace) {
        await placeProbes(workspace, ["node-modules.cjs"]);
        if (manager.provider) {
          const tool = `test -d ${TOOLS_DIR} || npm install --prefix ${TOOLS_DIR} --ignore-scripts --no-audit --no-fund ${quote(manager.provider)}`;
          await must(workspace, tool, { network: true });
        }
        await must(workspace, inRoot(manager.fetch), { network: true });
        if (!(await must(workspace, modules(forBase ? "survey" : "resurvey"))).includes("scripts are due")) return;
        // A script that fails offline usually downloads something. Those that still fail are rarely needed by tests.
        if (!(await attempt(workspace, modules("build"))))
          await attempt(workspace, modules("build"), { network: true });
      },
    };
  }

  async function withAddOns({ job, attempt }: InstallSite, tree: string, installed: Installed): Promise<Installed> {
    const { layers } = installed;
    const key = `native-${digest(layers)}`;
    const names = await job.cached(key, async (job) => {
      await using workspace = await job.workspace(tree, layers);
      return strings(json(String(await workspace.read(stateFile))).native);
    });
    const compile = async (workspace: Workspace) => {
      await attempt(workspace, modules("compile"), { network: true });
    };
    return { ...installed, deferred: { names, key, build: () => job.layer(key, { tree, layers }, compile) } };
  }

  return {
    async install(site) {
      const manifests = await manifestsOf(site.base);
      if (needsNothing(manifests)) return { layers: [] };
      const { key, tree, build } = await prepare(site, await installInputs(site.base, dir, manifests), true);
      return withAddOns(site, tree, { layers: [await site.job.layer(key, { tree }, build)] });
    },
    async update(site, installed, patched) {
      const manifests = await manifestsOf(patched);
      const inputs = await installInputs(patched, dir, manifests);
      const { key } = await installInputs(site.base, dir, await manifestsOf(site.base));
      const below = installed.layers;
      if (inputs.key === key || (below.length === 0 && needsNothing(manifests))) return installed;
      const plan = await prepare(site, inputs, false);
      const tracked = site.base.has(lockfile) ? [lockfile] : [];
      return withAddOns(site, plan.tree, await updateLayer(site, { ...plan, below, tracked }));
    },
  };
}

import { AgentikasError } from "#core/errors.ts";
import { isLockfile, matcher } from "#core/policy/paths.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { JobContext, Layer, Workspace } from "../context.ts";
import type { Installed, InstallSite, Root } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import type { Repository } from "./repository.ts";
import { servicePreparation } from "./services.ts";
import { changedPaths, digest, isAside, openSource, type Source } from "./source.ts";
import { shorten } from "./text.ts";

export interface Installation {
  /** The tree that was asked for, with the lockfiles that the package managers wrote. */
  tree: string;
  installed: Map<Root, Installed>;
  /** Roots that cannot be installed on the base, and why. They do not hold up the others. */
  failed: Map<Root, string>;
  /** What `agentikas.toml` adds on top. */
  extraLayers: Layer[];
  newDependencies: Proof["new_dependencies"];
}

export const activation = ({ roots }: Repository, dir: string, own?: Root): string =>
  roots
    .filter((root) => root !== own && (root.dir === "." || root.dir === dir || !own))
    .concat(own ?? [])
    .map((root) => root.activate(dir))
    .join("\n");

function installSite(job: JobContext, { base, config }: Repository): InstallSite {
  const run = (workspace: Workspace, script: string, network?: boolean) =>
    workspace.run({ script, network, env: { NO_COLOR: "1" }, deadlineMs: config.deadlines.install * 1000 });
  return {
    job,
    base,
    attempt: async (workspace, script, { network } = {}) => (await run(workspace, script, network)).exitCode === 0,
    async must(workspace, script, { network } = {}) {
      const { exitCode, timedOut, output } = await run(workspace, script, network);
      if (exitCode === 0) return output;
      const cause = timedOut ? "passed its deadline (`deadlines.install` in agentikas.toml)" : "failed";
      throw new AgentikasError("install-failed", `Installing the dependencies ${cause}:\n${shorten(output, 3000)}`);
    },
  };
}

export async function install(job: JobContext, repository: Repository, tree: string): Promise<Installation> {
  const { base, roots, mistake } = repository;
  if (mistake) throw mistake;
  const site = installSite(job, repository);
  const installed = new Map<Root, Installed>();
  const failed = new Map<Root, string>();
  const outcomes = await Promise.allSettled(roots.map((root) => root.install(site)));
  for (const [index, outcome] of outcomes.entries()) {
    const root = roots[index] as Root;
    if (outcome.status === "fulfilled") installed.set(root, outcome.value);
    else if (outcome.reason?.failure?.code === "install-failed") failed.set(root, outcome.reason.message);
    else throw outcome.reason;
  }
  const [reason] = failed.values();
  if (reason && repository.suites.every(({ root }) => !root || failed.has(root)))
    throw new AgentikasError("install-failed", reason);
  const extraLayers = await configuredLayers(
    site,
    repository,
    [...installed.values()].flatMap(({ layers }) => layers),
  );
  if (tree === base.tree) return { tree, installed, failed, extraLayers, newDependencies: [] };

  const patched = await openSource(job.mirror, tree);
  const changed = changedPaths(base, patched);
  const files = new Map<string, Buffer>();
  for (const [root, onBase] of installed) {
    const updated = await root.update(site, onBase, patched);
    installed.set(root, updated);
    for (const [path, content] of updated.files ?? []) files.set(path, content);
  }
  // What is published must be what was installed, and that never comes from a lockfile that a patch wrote.
  for (const path of changed.filter(
    (path) => isLockfile(path) && !isAside(path) && base.has(path) && !files.has(path),
  )) {
    files.set(path, (await job.mirror.read(base.tree, path)) as Buffer);
  }
  return {
    tree: files.size > 0 ? await job.mirror.withFiles(tree, files) : tree,
    installed,
    failed,
    extraLayers,
    newDependencies: await addedDependencies(base, patched, changed),
  };
}

async function configuredLayers(site: InstallSite, repository: Repository, below: Layer[]): Promise<Layer[]> {
  const { job, base, must } = site;
  const { install: commands, services } = repository.config;
  const layers: Layer[] = [];
  const preparation = servicePreparation(services);
  if (preparation) {
    const prepare = (workspace: Workspace) => must(workspace, preparation).then(() => {});
    layers.push(await job.layer(`services-${digest(preparation)}`, { tree: base.tree }, prepare));
  }
  if (commands.length > 0) {
    const layer = await job.layer(
      `install-${digest([base.tree, below])}`,
      { tree: base.tree, layers: below },
      async (workspace) => {
        for (const command of commands)
          await must(workspace, `${activation(repository, ".")}\n${command}`, { network: true });
      },
    );
    layers.push(layer);
  }
  return layers;
}

async function addedDependencies(base: Source, patched: Source, changed: string[]): Promise<Proof["new_dependencies"]> {
  const added: Proof["new_dependencies"] = [];
  for (const { dependencies } of ECOSYSTEMS) {
    for (const manifest of changed.filter(matcher(dependencies.files))) {
      const before = dependencies.of(await base.text(manifest), manifest);
      for (const [name, version] of Object.entries(dependencies.of(await patched.text(manifest), manifest))) {
        if (!Object.hasOwn(before, name)) added.push({ name, version, manifest });
      }
    }
  }
  return added;
}

import { posix } from "node:path";
import { type Layer, WORK_DIR, type Workspace } from "../context.ts";
import type { Installed, InstallSite, Settings } from "./ecosystem.ts";
import { PROBES_DIR } from "./probes.ts";
import { digest, isAside, type Source } from "./source.ts";

/** Changes when any of `paths` does. */
export const stampOf = (source: Source, paths: string[]): string =>
  digest(paths.map((path) => [path, source.blob(path)]));

/** `tree` with the base's lockfiles. One that a patch wrote could point any name at any code. */
export async function withBaseLockfiles({ job, base }: InstallSite, tree: string, paths: string[]): Promise<string> {
  const files = new Map<string, Buffer | null>();
  for (const path of paths) files.set(path, (await job.mirror.read(base.tree, path)) ?? null);
  return job.mirror.withFiles(tree, files);
}

/** Next to a changed manifest a lockfile needs no judging, because the package manager writes it anew. */
export const lockfileRule = (lockfiles: string[], manifests: string[]): Settings => ({
  files: lockfiles.map((name) => `**/${name}`),
  judge({ path, base, patched }) {
    if (isAside(path)) return [];
    const explained = manifests
      .flatMap(patched.named)
      .some((manifest) => base.blob(manifest) !== patched.blob(manifest));
    // Go has none until the first dependency, and then must have one.
    if (!patched.has(path) || !(base.has(path) || path.endsWith("go.sum"))) return ["adds or removes a lockfile"];
    return explained ? [] : [`edits a lockfile, which only the package manager may do: change ${manifests[0]} instead`];
  },
});

interface Update {
  key: string;
  tree: string;
  below: Layer[];
  /** What the package manager may rewrite, and git tracks. */
  tracked: string[];
  build(workspace: Workspace): Promise<unknown>;
}

/** A layer over the base's, for a patch's manifests. Its key holds the layers below, so no base can ever meet it. */
export async function updateLayer(
  { job }: InstallSite,
  { key, tree, below, tracked, build }: Update,
): Promise<Installed> {
  // Layers hold no tracked files, so copies are put aside.
  const aside = (path: string) => `${PROBES_DIR}/updated/${path}`;
  const layer = await job.layer(`update-${digest([key, below])}`, { tree, layers: below }, async (workspace) => {
    await build(workspace);
    for (const path of tracked) {
      const content = await workspace.read(posix.join(WORK_DIR, path));
      if (content) await workspace.write(aside(path), content);
    }
  });
  const layers = [...below, layer];
  const files = new Map<string, Buffer>();
  await using workspace = await job.workspace(tree, layers);
  for (const path of tracked) {
    const content = await workspace.read(aside(path));
    if (content) files.set(path, content);
  }
  return { layers, files };
}

import { mkdirSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Access, Scope } from "#core/runner/job.ts";
import type { InputOf, Operation, OutputOf } from "#core/runner/operations.ts";
import { confinement } from "../confinement/canary.ts";
import type { JobContext, Layer, Workspace } from "../context.ts";
import { GitMirror } from "../git/mirror.ts";
import type { Repository } from "../git/repository.ts";
import { type ConfinedWorkspace, openWorkspace } from "../workspace/workspace.ts";
import { digest, type Store } from "./store.ts";

/** The runner's own handlers see more of the mirror than `JobContext` shows. */
export interface RunnerJob extends JobContext {
  mirror: GitMirror;
}

export type OwnHandler<Name extends Operation> = (input: InputOf<Name>, job: RunnerJob) => Promise<OutputOf<Name>>;

export function createJob(repository: Repository, scope: Scope, access: Access, signal: AbortSignal): RunnerJob {
  const { store } = repository;
  const mirror = new GitMirror(repository, access, signal);
  const cacheDir = join(store.dir, "cache");
  mkdirSync(cacheDir, { recursive: true, mode: 0o700 });

  // An overlay's layer holds marks of deletion that mean nothing to a copy, so each engine has its own.
  const ensureLayer = async (key: string, until: AbortSignal, make: Parameters<Store["ensure"]>[3]): Promise<string> =>
    store.ensure("layers", digest(await confinement(store.home), key), until, make);

  const open = async (through: GitMirror, tree: string, layers: Layer[] = []): Promise<ConfinedWorkspace> => {
    const gone = (key: string) => () => Promise.reject(new Error(`The layer ${key} has left the cache.`));
    const keys = [...new Set(layers.map(({ key }) => key))];
    const folders = await Promise.all(keys.map((key) => ensureLayer(key, through.signal, gone(key))));
    return openWorkspace(through, access, tree, folders);
  };

  return {
    scope,
    access,
    signal,
    mirror,
    cacheDir,

    async cached<Value>(key: string, compute: (job: JobContext) => Promise<Value>): Promise<Value> {
      const file = await store.ensure("values", digest(key), signal, async (draft, shared) => {
        const value = await compute(createJob(repository, scope, access, shared));
        await writeFile(draft, JSON.stringify({ value }));
      });
      return JSON.parse(await readFile(file, "utf8")).value;
    },

    workspace: async (tree, layers): Promise<Workspace> => open(mirror, tree, layers),

    async layer(key, from, build): Promise<Layer> {
      await ensureLayer(key, signal, async (draft, shared) => {
        await using workspace = await open(new GitMirror(repository, access, shared), from.tree, from.layers);
        await build(workspace);
        await workspace.seal(draft);
      });
      return { key };
    },
  };
}

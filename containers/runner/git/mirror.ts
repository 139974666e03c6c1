import { join } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import type { Access, At } from "#core/runner/job.ts";
import type { Patch } from "#core/schemas/patch.ts";
import type { Mirror, TreeEntry } from "../context.ts";
import { digest, makeScratch } from "../jobs/store.ts";
import { checkoutOf } from "../workspace/checkouts.ts";
import { writeObject } from "./objects.ts";
import { Origin } from "./origin.ts";
import { applyPatch, diffTrees } from "./patches.ts";
import { MODE } from "./paths.ts";
import type { Repository } from "./repository.ts";
import { runGit } from "./run-git.ts";
import type { Changes, Entries } from "./trees.ts";

/** One job's view of a repository: shared objects, reached with that job's access and stopped by its signal. */
export class GitMirror implements Mirror {
  readonly repository: Repository;
  readonly origin: Origin;
  readonly signal: AbortSignal;

  constructor(repository: Repository, access: Access, signal: AbortSignal) {
    this.repository = repository;
    this.origin = new Origin(repository.gitDir, access, signal);
    this.signal = signal;
  }

  git(args: string[], options?: { input?: Buffer | string }): Promise<Buffer> {
    return runGit(this.repository.gitDir, args, { ...options, signal: this.signal });
  }

  async treeOf({ commit, patch }: At): Promise<string> {
    const { gitDir, patches, bases, store } = this.repository;
    const base = (await this.#commitTree(commit)) ?? (await this.fetch(commit));
    if (!patch || patches.get(base + patch.tree)?.diff_base64 === patch.diff_base64) return patch?.tree ?? base;
    await using scratch = makeScratch(store.home);
    const tree = await applyPatch(gitDir, base, patch, join(scratch.path, "index"));
    bases.set(tree, base);
    // Its list of files is only the sender's word, so what is remembered is the mirror's own account.
    await this.patchOf(commit, tree);
    return tree;
  }

  /** Brings `commit` into the mirror if it is missing, by `ref` where one is known, and gives its tree. */
  async fetch(commit: string, ref?: string): Promise<string> {
    const wanted = [`+${ref ?? commit}:refs/fetched/${digest(ref ?? commit)}`];
    wanted.push(ref ? `+${commit}:refs/fetched/${digest(commit)}` : `+refs/heads/*:refs/all/${digest(commit)}/*`);
    let tree = await this.#commitTree(commit);
    for (const refspec of wanted) {
      tree ??= await this.repository.oneFetchAtATime(async () => {
        if (!(await this.#commitTree(commit))) await this.origin.fetch(refspec);
        return this.#commitTree(commit);
      });
    }
    if (tree) return tree;
    throw new AgentikasError("commit-missing", `The repository has no commit ${commit}. Start from a branch's head.`);
  }

  entries(tree: string): Promise<Entries> {
    return this.repository.trees.entries(tree);
  }

  async read(tree: string, path: string): Promise<Buffer | undefined> {
    const entry = (await this.entries(tree)).get(path);
    return entry && entry.mode !== MODE.submodule ? (await this.readBlobs([entry.blob]))[0] : undefined;
  }

  readBlobs(blobs: string[]): Promise<Buffer[]> {
    return Promise.all(
      blobs.map(async (blob) => {
        const object = await this.repository.objects.read(blob);
        if (!object) throw new Error(`The blob ${blob} is not in the mirror.`);
        return object.content;
      }),
    );
  }

  async withFiles(tree: string, files: ReadonlyMap<string, Buffer | null>): Promise<string> {
    const entries = await this.entries(tree);
    const changes = new Map<string, TreeEntry | null>();
    for (const [path, content] of files) {
      const mode = entries.get(path)?.mode.replace(MODE.submodule, MODE.file) ?? MODE.file;
      changes.set(path, content && this.store(tree, path, mode, content));
    }
    return this.withChanges(tree, changes);
  }

  /** Stores `content` as a blob, ready to join `tree`. */
  store(tree: string, path: string, mode: string, content: Buffer): TreeEntry {
    return {
      path,
      mode,
      size: content.length,
      blob: writeObject(this.repository.gitDir, "blob", content, tree.length),
    };
  }

  async withChanges(tree: string, changes: Changes): Promise<string> {
    const { trees, bases } = this.repository;
    const result = await trees.change(tree, changes);
    if (!bases.has(result)) bases.set(result, bases.get(tree) ?? tree);
    return result;
  }

  async patchOf(commit: string, tree: string): Promise<Patch> {
    const { gitDir, patches } = this.repository;
    const base = await this.treeOf({ commit });
    const patch = patches.get(base + tree) ?? (await diffTrees(gitDir, base, tree));
    patches.set(base + tree, patch);
    return structuredClone(patch);
  }

  checkout(tree: string): Promise<string> {
    return checkoutOf(this, tree);
  }

  async #commitTree(commit: string): Promise<string | undefined> {
    this.repository.create(commit.length);
    const object = await this.repository.objects.read(commit);
    if (object?.type !== "commit") return undefined;
    const tree = object.content.toString("latin1", "tree ".length, "tree ".length + commit.length);
    this.repository.bases.set(tree, tree);
    return tree;
  }
}

import { LRUCache } from "lru-cache";
import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { TreeEntry } from "../context.ts";
import { type ObjectReader, writeObject } from "./objects.ts";
import { allFolders, foldersOf, MODE, pathProblem } from "./paths.ts";
import { runGit } from "./run-git.ts";

export type Entries = ReadonlyMap<string, TreeEntry>;
/** Null deletes the path. */
export type Changes = ReadonlyMap<string, TreeEntry | null>;

const listings = new LRUCache<string, Entries>({
  maxSize: 2 * LIMITS.repositoryFiles,
  max: 64,
  sizeCalculation: (entries) => entries.size + 1,
});

/** Lists and rewrites a mirror's trees. The cost of a new tree follows the change, not the repository. */
export class Trees {
  readonly #gitDir: string;
  readonly #objects: ObjectReader;
  readonly #derived = new LRUCache<string, { parent: Entries; changes: Changes }>({ max: 32 });
  readonly #listing = new Map<string, Promise<Entries>>();

  constructor(gitDir: string, objects: ObjectReader) {
    this.#gitDir = gitDir;
    this.#objects = objects;
  }

  async entries(tree: string): Promise<Entries> {
    const key = `${this.#gitDir}:${tree}`;
    const known = listings.get(key);
    if (known) return known;
    const pending = this.#listing.get(tree) ?? this.#list(tree).finally(() => this.#listing.delete(tree));
    this.#listing.set(tree, pending);
    const entries = await pending;
    listings.set(key, entries);
    return entries;
  }

  async change(tree: string, changes: Changes): Promise<string> {
    if (changes.size === 0) return tree;
    for (const path of changes.keys()) {
      const problem = pathProblem(path);
      if (problem) throw new AgentikasError("patch-invalid", `${path} ${problem}.`);
    }
    const parent = await this.entries(tree);
    const result =
      (await this.#rewrite(tree, [...changes], tree.length)) ??
      writeObject(this.#gitDir, "tree", Buffer.alloc(0), tree.length);
    if (!swapsFileAndFolder(parent, changes)) this.#derived.set(result, { parent, changes });
    return result;
  }

  async #list(tree: string): Promise<Entries> {
    const derived = this.#derived.get(tree);
    if (derived) return withChanges(derived.parent, derived.changes);
    const lines = (await runGit(this.#gitDir, ["ls-tree", "-r", "-l", "-z", "--end-of-options", tree]))
      .toString()
      .split("\0");
    if (lines.length - 1 > LIMITS.repositoryFiles) {
      const message = `The repository has ${lines.length - 1} files, and the limit is ${LIMITS.repositoryFiles}.`;
      throw new AgentikasError("over-limit", message);
    }
    const entries = new Map<string, TreeEntry>();
    for (const line of lines) {
      const tab = line.indexOf("\t");
      const path = line.slice(tab + 1);
      if (pathProblem(path)) continue;
      const [mode = "", , blob = "", size] = line.slice(0, tab).split(/ +/);
      entries.set(path, { path, mode, blob, size: Number(size) || 0 });
    }
    return entries;
  }

  /** Names are held as Latin-1, one character a byte, so that those that are not UTF-8 survive and sort as in git. */
  async #rewrite(
    tree: string | undefined,
    changes: [string, TreeEntry | null][],
    idLength: number,
  ): Promise<string | undefined> {
    const children = tree ? await this.#children(tree) : new Map<string, Child>();
    for (const [part, group] of Map.groupBy(changes, ([path]) => path.split("/", 1)[0] ?? "")) {
      const name = Buffer.from(part).toString("latin1");
      const own = group.find(([path]) => path === part)?.[1];
      const below = group
        .filter(([path]) => path !== part)
        .map(([path, entry]): [string, TreeEntry | null] => [path.slice(part.length + 1), entry]);
      const folder = children.get(name)?.mode === MODE.folder ? children.get(name)?.id : undefined;
      if (own === null && !folder) children.delete(name);
      if (own) children.set(name, { mode: own.mode, id: own.blob });
      else if (below.length > 0) {
        const id = await this.#rewrite(folder, below, idLength);
        if (id) children.set(name, { mode: MODE.folder, id });
        else if (folder) children.delete(name);
      }
    }
    if (children.size === 0) return undefined;
    const sortKey = ([name, { mode }]: [string, Child]): string => (mode === MODE.folder ? `${name}/` : name);
    const rows = [...children]
      .sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1))
      .flatMap(([name, { mode, id }]) => [Buffer.from(`${mode} ${name}\0`, "latin1"), Buffer.from(id, "hex")]);
    return writeObject(this.#gitDir, "tree", Buffer.concat(rows), idLength);
  }

  async #children(tree: string): Promise<Map<string, Child>> {
    const content = (await this.#objects.read(tree))?.content;
    if (!content) throw new Error(`The tree ${tree} is not in the mirror.`);
    const children = new Map<string, Child>();
    for (let start = 0; start < content.length; ) {
      const space = content.indexOf(32, start);
      const end = content.indexOf(0, space);
      const mode = content.toString("latin1", start, space).replace(/^0/, "");
      start = end + 1 + tree.length / 2;
      children.set(content.toString("latin1", space + 1, end), { mode, id: content.toString("hex", end + 1, start) });
    }
    return children;
  }
}

interface Child {
  mode: string;
  id: string;
}

function swapsFileAndFolder(parent: Entries, changes: Changes): boolean {
  return [...changes.keys()].some(
    (path) =>
      !parent.has(path) &&
      (allFolders(parent).has(path) || foldersOf(path).some((folder) => parent.has(folder) || changes.has(folder))),
  );
}

function withChanges(parent: Entries, changes: Changes): Entries {
  const added = [...changes.values()].flatMap((entry) => (entry && !parent.has(entry.path) ? entry : []));
  // Last first, so that each can be taken off the end when its place comes.
  added.sort((a, b) => (a.path < b.path ? 1 : -1));
  const entries = new Map<string, TreeEntry>();
  for (const old of parent.values()) {
    for (let next = added.at(-1); next && next.path < old.path; next = added.at(-1)) {
      entries.set(next.path, next);
      added.pop();
    }
    const entry = changes.has(old.path) ? changes.get(old.path) : old;
    if (entry) entries.set(old.path, entry);
  }
  for (const entry of added.reverse()) entries.set(entry.path, entry);
  return entries;
}

/** What turns `from` into `to`. */
export function differences(from: Entries, to: Entries): Changes {
  const changes = new Map<string, TreeEntry | null>();
  for (const path of from.keys()) if (!to.has(path)) changes.set(path, null);
  for (const [path, entry] of to) {
    const old = from.get(path);
    if (old?.blob !== entry.blob || old.mode !== entry.mode) changes.set(path, entry);
  }
  return changes;
}

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "#core/hash.ts";
import { OUTBOUND } from "../container/image.ts";
import { keepEntry, restoreEntry } from "../container/remote-cache.ts";
import { removeAll } from "../workspace/files.ts";
import { SharedWork } from "./shared.ts";

export const digest = (...parts: string[]): string => sha256(JSON.stringify(parts)).slice(0, 32);

/** The folders of one repository's cache whose entries can each be evicted and made again. */
export const SHELVES = ["values", "checkouts", "histories", "deltas", "layers"] as const;
export type Shelf = (typeof SHELVES)[number];

/** Marks scratch folders as this process's own, so that a sweep can tell the leftovers of another. */
export const SCRATCH_PREFIX = `${process.pid}-${randomUUID().slice(0, 8)}-`;

export function makeScratch(home: string): { path: string } & AsyncDisposable {
  const path = join(home, "scratch", SCRATCH_PREFIX + randomUUID().slice(0, 8));
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return { path, [Symbol.asyncDispose]: () => removeAll(path) };
}

/** One repository's cache on disk. An entry appears whole or not at all, and never changes afterwards. */
export class Store {
  readonly home: string;
  readonly dir: string;
  readonly #making = new SharedWork();

  constructor(home: string, dir: string) {
    this.home = home;
    this.dir = dir;
  }

  /** The entry's path if it is there. Its time of change records this use, for eviction. */
  find(shelf: Shelf, name: string): string | undefined {
    const path = join(this.dir, shelf, name);
    if (!existsSync(path)) return undefined;
    utimesSync(path, new Date(), new Date());
    return path;
  }

  /** `make` creates a file or a folder at `draft`. */
  async ensure(
    shelf: Shelf,
    name: string,
    signal: AbortSignal,
    make: (draft: string, signal: AbortSignal) => Promise<void>,
  ): Promise<string> {
    const path = join(this.dir, shelf, name);
    if (this.find(shelf, name)) return path;
    return this.#making.join(path, signal, async (shared) => {
      await using scratch = makeScratch(this.home);
      const draft = join(scratch.path, "draft");
      // What git gives again quickly is not worth carrying from one instance to the next.
      const remote = OUTBOUND && (shelf === "layers" || shelf === "values") && `${shelf}/${name}`;
      if (!remote || !(await restoreEntry(remote, draft, shared))) {
        await make(draft, shared);
        if (remote) await keepEntry(remote, draft, shared);
      }
      shared.throwIfAborted();
      moveIntoPlace(draft, path);
      this.find(shelf, name);
      return path;
    });
  }
}

/** Another process on the same home may have got there first, with the same thing. */
function moveIntoPlace(draft: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    renameSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  }
}

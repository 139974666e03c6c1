import { existsSync, mkdirSync, realpathSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Access, Scope } from "#core/runner/job.ts";
import { Repository } from "../git/repository.ts";
import { digest } from "./store.ts";

/** The caches under one home: `tenants/<tenant>/<repository>/<URL>/`, each name a digest. */
export class Repositories {
  readonly home: string;
  readonly #open = new LRUCache<string, Repository>({ max: 256, dispose: ({ objects }) => objects.close() });

  constructor(home: string) {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    this.home = realpathSync(home);
  }

  folderOf({ tenant, repo }: { tenant: string; repo?: string }): string {
    return join(this.home, "tenants", digest(tenant), repo === undefined ? "" : digest(repo));
  }

  /** A name that is registered again with another URL starts afresh; a new token in the same URL does not. */
  open(scope: Scope, access: Access): Repository {
    const dir = join(this.folderOf(scope), digest(access.url.replace(/\/\/[^/]*@/, "//"), String(access.trusted)));
    const repository = this.#open.get(dir) ?? new Repository(this.home, dir);
    this.#open.set(dir, repository);
    // Records this use, for eviction.
    if (existsSync(dir)) utimesSync(dir, new Date(), new Date());
    return repository;
  }

  /** Drops what memory holds of the repositories under `folder`. */
  close(folder: string): void {
    for (const dir of [...this.#open.keys()]) if (dir.startsWith(folder)) this.#open.delete(dir);
  }
}

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Patch } from "#core/schemas/patch.ts";
import { Store } from "../jobs/store.ts";
import { ObjectReader } from "./objects.ts";
import { Trees } from "./trees.ts";

/** The files of an empty git directory, which spare a `git init` and its templates. */
export function emptyGitDir(path: string, idLength: number, bare: boolean): void {
  for (const folder of ["objects/pack", "refs/heads", "info"]) mkdirSync(join(path, folder), { recursive: true });
  const format = idLength === 64 ? "1\n[extensions]\nobjectFormat = sha256" : "0";
  // A fetch kept as one pack arrives whole or not at all, so a commit that is there has all its files.
  const config = `[fetch]\nunpackLimit = 1\n[core]\nbare = ${bare}\nrepositoryFormatVersion = ${format}\n`;
  writeFileSync(join(path, "config"), config);
  // Files are the bytes of their blobs everywhere, whatever the repository's attributes ask for.
  writeFileSync(join(path, "info/attributes"), "* -text -eol -ident -filter -working-tree-encoding\n");
  writeFileSync(join(path, "HEAD"), "ref: refs/heads/main\n");
}

/** What all jobs on one tenant's repository share. */
export class Repository {
  readonly store: Store;
  /** The same for all of one tenant's repositories. */
  readonly tenantDir: string;
  readonly gitDir: string;
  readonly objects: ObjectReader;
  readonly trees: Trees;
  readonly oneFetchAtATime = pLimit(1);
  /** By base tree and tree. */
  readonly patches = new LRUCache<string, Patch>({
    maxSize: 24 << 20,
    max: 64,
    sizeCalculation: (patch) => patch.diff_base64.length + 1,
  });
  /** For a tree made here, the commit's tree that it was made from. */
  readonly bases = new LRUCache<string, string>({ max: 4096 });
  /** The latest commit's tree that was checked out in full. */
  lastCheckout?: string;

  constructor(home: string, dir: string) {
    this.store = new Store(home, dir);
    this.tenantDir = join(dir, "../..");
    this.gitDir = join(dir, "mirror.git");
    this.objects = new ObjectReader(this.gitDir);
    this.trees = new Trees(this.gitDir, this.objects);
  }

  /** The hash function is the origin's, so the mirror is made once one of its ids is known. */
  create(idLength: number): void {
    if (!existsSync(join(this.gitDir, "HEAD"))) emptyGitDir(this.gitDir, idLength, true);
  }
}

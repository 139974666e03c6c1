import { existsSync, globSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Log } from "./log.ts";

// SQLite leaves a deleted row's bytes in its file, and workerd allows neither VACUUM nor secure_delete.

const markPath = (home: string): string => join(home, "scrub-due");

/** Watches the Workers' output, so that a deletion is noted whether a command, a request or the sweep finished it. */
export const notingDeletions =
  (home: string, log: Log): Log =>
  (chunk) => {
    log(chunk);
    try {
      if (chunk.includes('{"event":"tenant-deleted"')) writeFileSync(markPath(home), "");
    } catch {
      // As with the log, a full disk is no reason to end every task.
    }
  };

/** Rewrites the databases if a tenant was deleted. Only for when the Workers are not running. */
export async function scrub(home: string): Promise<void> {
  if (!existsSync(markPath(home))) return;
  try {
    const { DatabaseSync } = await import("node:sqlite");
    for (const file of globSync("state/*/{d1,r2}/*/*.sqlite", { cwd: home })) {
      using database = new DatabaseSync(join(home, file));
      database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
    }
    rmSync(markPath(home));
  } catch (error) {
    console.error(`A deleted tenant's bytes are still in ${home}, until the next start: ${(error as Error).message}`);
  }
}

import { existsSync, globSync, mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryGit } from "../git/run-git.ts";
import { removeAll, run } from "../workspace/files.ts";
import type { Jobs } from "./jobs.ts";
import type { Repositories } from "./repositories.ts";
import { makeScratch, SCRATCH_PREFIX, SHELVES } from "./store.ts";

export interface SweepReport {
  leftovers: number;
  evicted: number;
  cache_bytes: number;
  limit_bytes: number;
}

const MAX_PACKS = 30;
const LIMIT_BYTES = Number(process.env.RUNNER_CACHE_MB ?? 20_480) * 2 ** 20;

/** Moves it out of the way at once, so that no job meets it half deleted. */
export async function discard(home: string, path: string): Promise<void> {
  if (!existsSync(path)) return;
  await using scratch = makeScratch(home);
  renameSync(path, join(scratch.path, "old"));
}

export async function sweep(repositories: Repositories, jobs: Jobs): Promise<SweepReport> {
  const { home } = repositories;
  mkdirSync(join(home, "scratch"), { recursive: true });
  const leftovers = readdirSync(join(home, "scratch")).filter(isLeftover);
  for (const name of leftovers) await removeAll(join(home, "scratch", name));

  await packMirrors(home);
  const entries = await measure(home);
  let bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
  let evicted = 0;
  const gone = new Set<string>();
  for (const entry of entries.sort((a, b) => a.usedAt - b.usedAt)) {
    if (bytes <= LIMIT_BYTES) break;
    const { path, dir } = entry;
    const since = Math.min(...jobs.running.filter((job) => job.dir === dir).map((job) => job.startedAt));
    // File times are a little coarser than the clock.
    const inUse = path === dir ? Number.isFinite(since) : usedAt(path) > since - 1000;
    if (inUse || gone.has(dir)) continue;
    if (path === dir) repositories.close(dir);
    await discard(home, path);
    gone.add(path);
    bytes -= entry.bytes;
    evicted++;
  }
  return { leftovers: leftovers.length, evicted, cache_bytes: bytes, limit_bytes: LIMIT_BYTES };
}

/** Each fetch adds a pack, and git slows with their number. Joining them drops no object, so jobs can carry on. */
async function packMirrors(home: string): Promise<void> {
  for (const gitDir of globSync("tenants/*/*/*/mirror.git", { cwd: home }).map((path) => join(home, path))) {
    if (globSync("objects/pack/*.pack", { cwd: gitDir }).length <= MAX_PACKS) continue;
    await tryGit(gitDir, ["repack", "-d", "--geometric=2", "--quiet", "--no-write-bitmap-index"]);
  }
}

function isLeftover(name: string): boolean {
  const pid = Number.parseInt(name, 10);
  if (name.startsWith(SCRATCH_PREFIX)) return false;
  try {
    return pid === process.pid || !process.kill(pid, 0);
  } catch {
    return true;
  }
}

interface Entry {
  path: string;
  /** Its repository's folder. That is an entry too, for the mirror, and the last of its own to go. */
  dir: string;
  bytes: number;
  usedAt: number;
}

const usedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

async function measure(home: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const dir of globSync("tenants/*/*/*", { cwd: home }).map((path) => join(home, path))) {
    // One `du` counts a file with many links once. It complains of files that vanish under it, and carries on.
    const { stdout } = await run("du", ["-k", "--all", "--max-depth=2", dir], { maxBuffer: 1 << 28 }).catch(
      (error: { stdout: string }) => error,
    );
    const sizes = new Map([...stdout.matchAll(/^(\d+)\t(.*)$/gm)].map(([, size, path = ""]) => [path, Number(size)]));
    const own = [...sizes]
      .filter(([path]) => SHELVES.some((shelf) => shelf === basename(dirname(path))))
      .map(([path, size]) => ({ path, dir, bytes: size * 1024, usedAt: usedAt(path) }));
    const bytes = own.reduce((rest, entry) => rest - entry.bytes, (sizes.get(dir) ?? 0) * 1024);
    const latest = own.reduce((time, entry) => Math.max(time, entry.usedAt), usedAt(dir));
    entries.push(...own, { path: dir, dir, bytes, usedAt: latest + 1 });
  }
  return entries;
}

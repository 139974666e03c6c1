import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CONFINED_USER } from "../confinement/user.ts";
import { foldersOf, MODE } from "../git/paths.ts";

// Repositories and confined code both make links, so nothing here follows one below `root`.

export const run = promisify(execFile);

export function lstatWithin(root: string, path: string): fs.Stats | undefined {
  const stat = (part: string): fs.Stats | undefined => {
    try {
      return fs.lstatSync(join(root, part), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  };
  return foldersOf(path).every((folder) => stat(folder)?.isDirectory()) ? stat(path) : undefined;
}

export function handOver(path: string): void {
  if (CONFINED_USER) fs.lchownSync(path, CONFINED_USER.uid, CONFINED_USER.gid);
}

export async function handOverAll(folder: string): Promise<void> {
  if (CONFINED_USER) await run("chown", ["-hR", `${CONFINED_USER.uid}:${CONFINED_USER.gid}`, folder]);
}

export function makeFolder(path: string): string {
  fs.mkdirSync(path);
  fs.chmodSync(path, 0o755);
  handOver(path);
  return path;
}

/** Makes the folders above `path` and removes whatever is at it. */
export function clearWay(root: string, path: string): string {
  for (const folder of foldersOf(path).map((part) => join(root, part))) {
    if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    removeEntry(folder);
    makeFolder(folder);
  }
  removeEntry(join(root, path));
  return join(root, path);
}

function removeEntry(path: string): void {
  const stat = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stat?.isDirectory()) fs.rmSync(path, { recursive: true });
  else if (stat) fs.unlinkSync(path);
}

export function removeIfEmpty(root: string, folder: string): void {
  const path = join(root, folder);
  if (lstatWithin(root, folder)?.isDirectory() && fs.readdirSync(path).length === 0) fs.rmdirSync(path);
}

export function placeFile(root: string, path: string, content: Buffer | string, mode = MODE.file): void {
  const target = clearWay(root, path);
  if (mode === MODE.submodule) fs.mkdirSync(target);
  else if (mode === MODE.link) fs.symlinkSync(content, target);
  else fs.writeFileSync(target, content, { flag: "wx", mode: mode === MODE.executable ? 0o755 : 0o644 });
  handOver(target);
}

/** Overlays and Go's module cache leave folders that their own owner may not enter or change. */
export async function removeAll(path: string): Promise<void> {
  try {
    await fs.promises.rm(path, { recursive: true, force: true });
  } catch {
    await run("chmod", ["-R", "u+rwX", path]).catch(() => {});
    await fs.promises.rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { TreeEntry } from "../context.ts";
import type { GitMirror } from "../git/mirror.ts";
import { objectId } from "../git/objects.ts";
import { allFolders, MODE, pathProblem } from "../git/paths.ts";
import type { Entries } from "../git/trees.ts";
import { lstatWithin } from "./files.ts";

const INSTALLED = ["node_modules", ".venv", "__pycache__", "*.egg-info", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/** Lists new files and missing ones, as git sees them from inside, where the layers are merged. */
export const listingScript = (gitDir: string): string =>
  `export GIT_DIR=${gitDir} GIT_WORK_TREE=. GIT_CONFIG_GLOBAL=/dev/null
   git ls-files -z -t --deleted --others --exclude-standard ${INSTALLED.map((name) => `-x '${name}'`).join(" ")} > ${gitDir}/listing`;

/** The paths of `entries` at which `root` has something, found without entering untracked folders. */
export function trackedIn(root: string, entries: Entries, folder = ""): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((item) => {
    const path = folder + item.name;
    if (entries.has(path)) return [path];
    return item.isDirectory() && allFolders(entries).has(path) ? trackedIn(root, entries, `${path}/`) : [];
  });
}

/** `tree` with what commands wrote into `top`. What `layers` hold was installed, and is no change. */
export async function treeFrom(
  mirror: GitMirror,
  { tree, top, layers, listing }: { tree: string; top: string; layers: string[]; listing: string },
): Promise<string> {
  const entries = await mirror.entries(tree);
  const rows = listing.split("\0").filter((row) => !pathProblem(row.slice(2)));
  const tagged = (tag: string): string[] => rows.filter((row) => row.startsWith(tag)).map((row) => row.slice(2));
  const changes = new Map<string, TreeEntry | null>();
  for (const path of tagged("R")) if (entries.has(path)) changes.set(path, null);
  let bytes = 0;
  for (const path of [...trackedIn(top, entries), ...tagged("?")]) {
    const old = entries.get(path);
    if (old?.mode === MODE.submodule) continue;
    const file = fileAt(top, path, Math.max(LIMITS.patchBytes, old?.size ?? 0));
    if (!file) {
      if (old) changes.set(path, null);
      continue;
    }
    const same = old
      ? old.mode === file.mode && old.blob === objectId("blob", file.content, tree.length)
      : layers.some((layer) => fileAt(layer, path, LIMITS.patchBytes)?.content.equals(file.content));
    if (same) continue;
    bytes += file.content.length;
    if (bytes > 8 * LIMITS.patchBytes || changes.size > 8 * LIMITS.patchFiles) throw tooMuch(path);
    changes.set(path, mirror.store(tree, path, file.mode, file.content));
  }
  return mirror.withChanges(tree, changes);
}

function fileAt(root: string, path: string, maxBytes: number): { mode: string; content: Buffer } | undefined {
  const stat = lstatWithin(root, path);
  if (stat?.isSymbolicLink()) return { mode: MODE.link, content: readlinkSync(join(root, path), "buffer") };
  if (!stat?.isFile()) return undefined;
  if (stat.size > maxBytes) throw tooMuch(path);
  return { mode: stat.mode & 0o100 ? MODE.executable : MODE.file, content: readFileSync(join(root, path)) };
}

const tooMuch = (path: string): AgentikasError =>
  new AgentikasError(
    "over-limit",
    `The command wrote more than a patch may hold, ${path} among it. Remove its build output, or add that to .gitignore.`,
  );

import { basename, normalize } from "node:path/posix";
import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { JobContext, TreeEntry } from "../context.ts";
import { allFolders, MODE } from "../git/paths.ts";

/** One tree of the repository. Paths are looked up in git's listing and never on a disk, so none can lead outside. */
export interface Tree {
  job: JobContext;
  id: string;
  entries: ReadonlyMap<string, TreeEntry>;
}

export async function openTree(job: JobContext, id: string): Promise<Tree> {
  return { job, id, entries: await job.mirror.entries(id) };
}

export const isFile = (entry: TreeEntry): boolean => entry.mode.startsWith("100");

/** A path as git lists it; the root is the empty string. */
export function cleanPath(path: string): string {
  const clean = normalize(path).replace(/\/$/, "");
  if (clean.startsWith("/") || clean.split("/")[0] === "..") {
    throw new AgentikasError("invalid-path", `${path} is outside the repository. Give a path relative to its root.`);
  }
  return clean === "." ? "" : clean;
}

export function notFound(tree: Tree, path: string): AgentikasError {
  const stem = (of: string): string =>
    basename(of)
      .toLowerCase()
      .replace(/\.\w+$/, "");
  const wanted = stem(path);
  const similar = [
    ...tree.entries
      .keys()
      .filter((other) => stem(other) === wanted)
      .take(5),
  ];
  const remedy = similar.length > 0 ? `Did you mean ${similar.join(", ")}?` : "List its folder, or search.";
  return new AgentikasError("not-found", `${path} does not exist. ${remedy}`);
}

export function fileAt(tree: Tree, given: string): TreeEntry {
  const path = cleanPath(given);
  const entry = tree.entries.get(path);
  if (entry && isFile(entry)) return entry;
  if (entry) {
    const kind = entry.mode === MODE.link ? "a link" : "a submodule";
    throw new AgentikasError("not-a-file", `${path} is ${kind}, which is never followed. List its folder to see more.`);
  }
  if (path === "" || allFolders(tree.entries).has(path)) {
    throw new AgentikasError("not-a-file", `${given} is a folder. Use list_directory.`);
  }
  throw notFound(tree, path);
}

export async function readTexts(tree: Tree, entries: TreeEntry[]): Promise<string[]> {
  if (entries.length === 0) return [];
  const decoder = new TextDecoder();
  return (await tree.job.mirror.readBlobs(entries.map((entry) => entry.blob))).map((bytes) => decoder.decode(bytes));
}

export const isBinary = (text: string): boolean => text.includes("\0");

export const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

export async function readLines(tree: Tree, entry: TreeEntry): Promise<string[]> {
  if (entry.size > LIMITS.fileBytes) {
    throw new AgentikasError("over-limit", `${entry.path} is over ${LIMITS.fileBytes} bytes, too large to read.`);
  }
  const [text = ""] = await readTexts(tree, [entry]);
  if (isBinary(text)) throw new AgentikasError("not-text", `${entry.path} is binary or UTF-16, so it cannot be shown.`);
  return linesOf(text);
}

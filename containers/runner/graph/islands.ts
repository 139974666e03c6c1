// The compiler's search visits every file of its program that has the name. Where a tree holds projects that import
// nothing from each other, each can be searched in a program of its own.
import { dirname } from "node:path/posix";
import type { Graph } from "./graph.ts";
import { type Links, link, reachable } from "./links.ts";

/** In fewer files, a search costs less than a second program. */
const MIN_FILES = 1000;
/** Islands too small for this many to fill the tree count as one. */
const MAX_ISLANDS = 16;

const COMMON_JS = /(?<![\w$.])(require\(["']|(module\.exports|exports\.\w+) = )/;

export interface Islands {
  /** Those with at most half of the files. */
  small: ReadonlySet<string>[];
  /** What any file can see without an import. */
  common: ReadonlySet<string>;
}

/** In doubt it is not, but a script whose names are global. */
export function isModule(path: string, code: string): boolean {
  if (/\bfrom\s*["']/.test(code) || (/jsx?$/.test(path) && COMMON_JS.test(code))) return true;
  return /^[ \t]*export [\w{]/m.test(code) && !/\b(namespace|module)\s+[\w$]/.test(code);
}

/** Whether a file may declare a global or add to another module. */
const isAmbient = (path: string, code: string): boolean =>
  !isModule(path, code) || /\bdeclare\s+(global|module)\b|\bexport\s+as\s+namespace\b/.test(code);

function commonFiles({ files }: Graph, paths: string[], importers: Links): Set<string> {
  const imported = new Map<string, Set<string>>();
  for (const [path, users] of importers) for (const user of users) link(imported, user, path);
  const ambient = paths.filter((path) => isAmbient(path, files.get(path)?.code ?? ""));
  return new Set(reachable(imported, ambient).keys());
}

/** Imports join whole folders, since the compiler is told for each folder what they resolve to. */
function groupsOf(paths: string[], importers: Links): string[][] {
  const folders = new Map(paths.map((path) => [path, dirname(path)]));
  const folderOf = (path: string): string => folders.get(path) as string;
  const neighbours = new Map<string, Set<string>>();
  for (const [path, users] of importers) {
    for (const user of users) {
      link(neighbours, folderOf(path), folderOf(user));
      link(neighbours, folderOf(user), folderOf(path));
    }
  }
  const firsts = new Map<string, string>();
  for (const folder of folders.values()) {
    if (!firsts.has(folder)) for (const joined of reachable(neighbours, [folder]).keys()) firsts.set(joined, folder);
  }
  const groups = Map.groupBy(paths, (path) => firsts.get(folderOf(path))).values();
  const { own = [], pooled = [] } = Object.groupBy(groups, ({ length }) =>
    length * MAX_ISLANDS > paths.length ? "own" : "pooled",
  );
  return [...own, pooled.flat()];
}

export function islandsOf(graph: Graph, paths: string[], importers: Links): Islands {
  const groups = paths.length < MIN_FILES ? [] : groupsOf(paths, importers);
  const small = groups.filter(({ length }) => length > 0 && length * 2 <= paths.length).map((group) => new Set(group));
  return { small, common: small.length > 0 ? commonFiles(graph, paths, importers) : new Set() };
}

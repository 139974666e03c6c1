// The compiler's search visits every file of its program that has the name. Where a tree holds several projects, what
// one declares can be searched for in a program of that project, those that import it, and what they need.
import { dirname } from "node:path/posix";
import type { Graph } from "./graph.ts";
import { type Links, link, reachable } from "./links.ts";

/** In fewer files, a search costs less than a second program. */
const MIN_FILES = 1000;
/** Projects too small for this many to fill the tree count as one. */
const MAX_PROJECTS = 16;

const COMMON_JS = /(?<![\w$.])(require\(["']|(module\.exports|exports\.\w+) = )/;

interface Imports {
  importers: Links;
  /** Folders that a relative import joins, both ways. A project is what these hold together. */
  neighbours: Links;
}

export interface Island {
  /** All that its program needs: at most half of the tree. */
  files: string[];
  /** Those whose declarations no file outside can see. */
  hidden: ReadonlySet<string>;
}

/** In doubt it is not, but a script whose names are global. */
export function isModule(path: string, code: string): boolean {
  if (/\bfrom\s*["']/.test(code) || (/jsx?$/.test(path) && COMMON_JS.test(code))) return true;
  return /^[ \t]*export [\w{]/m.test(code) && !/\b(namespace|module)\s+[\w$]/.test(code);
}

/** Whether a file may declare a global or add to another module. */
const isAmbient = (path: string, code: string): boolean =>
  !isModule(path, code) || /\bdeclare\s+(global|module)\b|\bexport\s+as\s+namespace\b/.test(code);

/** For each path, a name for its project. */
function projectsOf(paths: string[], neighbours: Links): Map<string, string> {
  const firsts = new Map<string, string>();
  const groups = Map.groupBy(paths, (path) => {
    const folder = dirname(path);
    if (!firsts.has(folder)) for (const joined of reachable(neighbours, [folder]).keys()) firsts.set(joined, folder);
    return firsts.get(folder) as string;
  });
  return new Map(
    [...groups].flatMap(([name, held]) =>
      held.map((path) => [path, held.length * MAX_PROJECTS > paths.length ? name : ""]),
    ),
  );
}

/** Gives the island that hides all of some paths, if there is one, and for the same projects always the same. */
export function islandFinder(
  graph: Graph,
  paths: string[],
  { importers, neighbours }: Imports,
): (declaring: string[]) => Island | undefined {
  if (paths.length < MIN_FILES) return () => undefined;
  const projects = projectsOf(paths, neighbours);
  const projectOf = (path: string): string => projects.get(path) as string;
  const [imported, users] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  for (const [path, all] of importers) {
    for (const user of all) {
      link(imported, user, path);
      link(users, projectOf(path), projectOf(user));
    }
  }

  /** What any file can see without an import. */
  let common: ReadonlyMap<string, number> | undefined;
  function islandOf(names: string[]): Island | undefined {
    const own = paths.filter((path) => names.includes(projectOf(path)));
    if (own.length * 2 > paths.length) return undefined;
    common ??= reachable(
      imported,
      paths.filter((path) => isAmbient(path, graph.files.get(path)?.code ?? "")),
    );
    const needed = reachable(imported, [...own, ...common.keys()]);
    if (needed.size * 2 > paths.length) return undefined;
    return { files: paths.filter((path) => needed.has(path)), hidden: new Set(own).difference(common) };
  }

  const islands = new Map<string, Island | undefined>();
  return (declaring) => {
    const names = [...reachable(users, declaring.map(projectOf)).keys()].sort();
    const key = names.join("\0");
    if (!islands.has(key)) islands.set(key, islandOf(names));
    const island = islands.get(key);
    return declaring.every((path) => island?.hidden.has(path)) ? island : undefined;
  };
}

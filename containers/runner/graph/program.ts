import { dirname } from "node:path/posix";
import type { API, CreateSnapshotProgramParams, Project } from "typescript/async";
import type { Graph } from "./graph.ts";
import { type Island, islandFinder } from "./islands.ts";
import { type Links, link } from "./links.ts";

/** Where the tree lies in the compiler's in-memory file system. */
export const ROOT = "/tree";

/** Each has a checker, and so a copy of the types that it has met. */
const MAX_ISLANDS = 8;

export interface Compiled {
  project: Project;
  texts: ReadonlyMap<string, string>;
  /** As in the graph, and by the imports that only types go through. */
  importers: Links;
  /** A much smaller program, if there is one, with every file that can see what `paths` declare. */
  islandOf(paths: string[]): Promise<{ project: Project; hidden: Island["hidden"] } | undefined>;
}

/** An import in JSDoc, or a module that is added to. Nothing runs through these, so the graph does not have them. */
const TYPE_IMPORT = /(?:\bimport\(\s*|@import\b[^"'@]{0,1000}|\bdeclare module )["']([^"'\n]+)/g;

/**
 * The compiler gets the sources in memory, with our own options and our own resolution of every import. It sees no
 * disk but its standard library and reads no tsconfig, so nothing of the repository's can make it run or open anything.
 */
export async function compile(api: API, graph: Graph, texts: Map<string, string>): Promise<Compiled> {
  const { createFileSystemWithLib } = await import("typescript/fs");
  const { JsxEmit, ModuleKind, ScriptTarget } = await import("typescript/async");
  const resolutions = new Map<string, { moduleName: string; containingDirectory: string; result: object }>();
  const [importers, neighbours] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  for (const [path, text] of texts) {
    const [folder, containingDirectory] = [dirname(path), dirname(`${ROOT}/${path}`)];
    const ofTypes = text.matchAll(TYPE_IMPORT).map(([, specifier]) => specifier as string);
    for (const moduleName of new Set([...(graph.files.get(path)?.imports ?? []), ...ofTypes])) {
      const targets = graph.resolve(moduleName, path).filter((file) => texts.has(file));
      for (const target of targets) link(importers, target, path);
      for (const target of moduleName.startsWith(".") ? targets : []) {
        link(neighbours, folder, dirname(target));
        link(neighbours, dirname(target), folder);
      }
      const key = `${containingDirectory}\0${moduleName}`;
      // A folder has one answer, and TypeScript's may be a declaration file, without which it would lose its types.
      if (targets.length === 0 || (resolutions.has(key) && !/tsx?$/.test(path))) continue;
      resolutions.set(key, { moduleName, containingDirectory, result: { resolvedFileName: `${ROOT}/${targets[0]}` } });
    }
  }
  const compilerOptions = {
    allowJs: true,
    noEmit: true,
    types: [],
    jsx: JsxEmit.Preserve,
    module: ModuleKind.Preserve,
    target: ScriptTarget.ESNext,
  };
  const moduleResolver = await api.createModuleResolver(compilerOptions, {
    moduleResolutions: { fallback: "unresolved", entries: [...resolutions.values()] },
  });
  const paths = [...texts.keys()];
  const programOf = (roots: string[]): CreateSnapshotProgramParams => ({
    rootFiles: roots.map((path) => `${ROOT}/${path}`),
    compilerOptions,
    options: { moduleResolver },
  });
  const snapshot = await api.createSnapshot({
    fileSystem: createFileSystemWithLib([...texts].map(([path, text]) => [`${ROOT}/${path}`, text] as const)),
    createPrograms: [programOf(paths)],
  });
  const project = snapshot.getProjects()[0] as Project;

  const findIsland = islandFinder(graph, paths, { importers, neighbours });
  const projects = new Map<Island, Promise<Project>>();
  async function projectOf({ files }: Island): Promise<Project> {
    const next = await snapshot.update({ createPrograms: [programOf(files)] });
    return next.getProjects().find(({ id }) => id !== project.id) as Project;
  }
  async function islandOf(declaring: string[]): ReturnType<Compiled["islandOf"]> {
    const island = findIsland(declaring);
    if (!island || (!projects.has(island) && projects.size >= MAX_ISLANDS)) return undefined;
    if (!projects.has(island)) projects.set(island, projectOf(island));
    return { hidden: island.hidden, project: await (projects.get(island) as Promise<Project>) };
  }
  return { project, texts, importers, islandOf };
}

import { LRUCache } from "lru-cache";
import { isTestPath } from "#core/policy/paths.ts";
import { isVendored } from "../codebase/machine-made.ts";
import { isFile, type Tree } from "../codebase/tree.ts";
import type { CodeSymbol, FileFacts } from "./extract.ts";
import { languageIn } from "./languages.ts";
import { type Links, link, reachable } from "./links.ts";
import { type Resolve, resolverFor } from "./resolve.ts";
import { factsOf } from "./store.ts";

export interface Graph {
  files: ReadonlyMap<string, FileFacts>;
  resolve: Resolve;
  /** For each file, those that import it directly. */
  importers: Links;
  /** Files that hold tests, as opposed to their helpers and fixtures. */
  tests: ReadonlySet<string>;
}

const TEST_NAME = /(^|\/)(test[^/]*|[^/]*([._-](test|spec|test-d|tst)|Test))\.\w+$/;
const SUPPORT =
  /(^|\/)(fixtures?|__fixtures__|__mocks__|testdata|helpers?|support|common|utils?|conftest|__init__|mod)[/.]/;

export function holdsTests(path: string, facts: FileFacts): boolean {
  const declared = facts.symbols.some(({ kind }) => kind === "test");
  if (declared && /(\.rs|Test\.php|\/tests\.py)$/.test(path)) return true;
  return isTestPath(path) && (declared || TEST_NAME.test(path) || !SUPPORT.test(path));
}

/** Matching the globs for tests is a quarter of the work on a new commit, where few files have changed. */
const verdicts = new WeakMap<FileFacts, { path: string; holds: boolean }>();

function stillHoldsTests(path: string, facts: FileFacts): boolean {
  const known = verdicts.get(facts);
  const verdict = known?.path === path ? known : { path, holds: holdsTests(path, facts) };
  verdicts.set(facts, verdict);
  return verdict.holds;
}

async function build(tree: Tree): Promise<Graph> {
  const code = [...tree.entries.values()].filter(
    (file) => isFile(file) && languageIn(file.path) && !isVendored(file.path),
  );
  const [files, resolve] = await Promise.all([factsOf(tree, code), resolverFor(tree)]);
  const importers = new Map<string, Set<string>>();
  const tests = new Set<string>();
  for (const [path, facts] of files) {
    if (stillHoldsTests(path, facts)) tests.add(path);
    for (const specifier of facts.imports) {
      for (const target of resolve(specifier, path)) link(importers, target, path);
    }
  }
  return { files, resolve, importers, tests };
}

const graphs = new LRUCache<string, Graph>({ max: 4, ttl: 10 * 60_000, ttlAutopurge: true });

export async function graphOf(tree: Tree): Promise<Graph> {
  const key = `${tree.job.cacheDir}\0${tree.id}`;
  const graph = graphs.get(key) ?? (await build(tree));
  graphs.set(key, graph);
  return graph;
}

/** `paths` and every file that leads to one of them by imports, nearest first, with the number of steps. */
export const dependents = (graph: Graph, paths: Iterable<string>): Map<string, number> =>
  reachable(graph.importers, paths);

export const qualified = ({ owner, name, kind }: CodeSymbol): string =>
  kind === "test" ? JSON.stringify(name) : owner ? `${owner}.${name}` : name;

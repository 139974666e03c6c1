import { isDocPath, isTestPath } from "#core/policy/paths.ts";
import { openTree } from "../codebase/tree.ts";
import type { JobContext } from "../context.ts";
import { isComponent } from "./components.ts";
import { dependents, type Graph, graphOf } from "./graph.ts";
import { COMPUTED } from "./imports/layout.ts";

/** A test with one of these can run the repository's code without importing it. */
const LAUNCHER =
  /^(node:)?(child_process|worker_threads)$|^(execa|tinyexec|zx|subprocess|runpy|os\/exec|assert_cmd)\b|process::Command|playwright|puppeteer/;

const untraceable = new WeakMap<Graph, string[]>();

/** Tests whose imports do not tell what they run: they start programs, compute imports, or import none of the code. */
export function untraceableTests(graph: Graph): string[] {
  const known = untraceable.get(graph);
  if (known) return known;
  const unclear = [...graph.files].filter(([path, { imports }]) =>
    imports.some((specifier) => specifier === COMPUTED || (LAUNCHER.test(specifier) && isTestPath(path))),
  );
  const blind = dependents(
    graph,
    unclear.map(([path]) => path),
  );
  const traced = dependents(
    graph,
    graph.files.keys().filter((path) => !isTestPath(path)),
  );
  const tests = [...graph.tests].filter((test) => blind.has(test) || !traced.has(test));
  untraceable.set(graph, tests);
  return tests;
}

/** A framework can register components by itself, so one that no code imports may be in the template of any other. */
function affectedBy(graph: Graph, paths: string[]): string[] {
  const isRegistered = (path: string): boolean =>
    isComponent(path) && [...(graph.importers.get(path) ?? [])].every((user) => isTestPath(user));
  const affected = [...dependents(graph, paths).keys()];
  if (!affected.some(isRegistered)) return affected;
  return [...affected, ...dependents(graph, graph.files.keys().filter(isComponent)).keys()];
}

/**
 * The test files that a change to `paths` could affect, nearest first. In doubt a test is included: a path that is
 * deleted, or is neither code nor prose, can be read by anything and so brings in every test.
 */
export async function testsReaching(job: JobContext, tree: string, paths: string[]): Promise<string[]> {
  const graph = await graphOf(await openTree(job, tree));
  const traced = affectedBy(graph, paths).filter((path) => graph.tests.has(path));
  const changes = paths.filter((path) => !isDocPath(path));
  // Nothing imports a runner's set-up file, yet every test runs under it.
  const isSetUp = (path: string): boolean => !graph.importers.has(path) && /setup|config|bootstrap/i.test(path);
  const unknown = changes.some((path) => !graph.files.has(path) || (isSetUp(path) && !graph.tests.has(path)));
  const doubtful = unknown ? graph.tests : changes.length > 0 ? untraceableTests(graph) : [];
  return [...new Set([...traced, ...doubtful])];
}

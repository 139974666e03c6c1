import { AgentikasError } from "#core/errors.ts";
import { definitionsOf, splitName } from "../graph/definitions.ts";
import { dependents, type Graph, graphOf, qualified } from "../graph/graph.ts";
import { untraceableTests } from "../graph/reach.ts";
import { type Places, usesOf } from "../graph/uses.ts";
import { LIST_CHARS, listing } from "./listing.ts";
import { located, ofOthers } from "./symbols.ts";
import { fileAt, linesOf, readTexts, type Tree } from "./tree.ts";

const BY_IMPORTS = "exact, from static imports";
const MAX_QUOTED_FILES = 60;

/** One line per folder, since a list of paths is mostly the same folders over again. */
function byFolder(paths: string[], chars: number = LIST_CHARS): string {
  const rows = [...Map.groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/") + 1))].flatMap(([prefix, held]) => {
    const names = held.slice(0, chars / 40).map((path) => path.slice(prefix.length));
    const rest = held.length > names.length ? `, and ${held.length - names.length} more` : "";
    return held.length === 1 ? held : `${prefix}{${names.join(", ")}${rest}}`;
  });
  return listing(rows, "importers and tests_for give more.", chars);
}

const section = (title: string, paths: string[], chars?: number): string[] =>
  paths.length > 0 ? [`[${title}: ${paths.length}]`, byFolder(paths, chars)] : [];

export async function importers(tree: Tree, question: { path: string }): Promise<string> {
  const { path } = fileAt(tree, question.path);
  const found = [...((await graphOf(tree)).importers.get(path) ?? [])];
  return section(`Importers; ${BY_IMPORTS}`, found).join("\n") || `Nothing imports ${path} (${BY_IMPORTS}).`;
}

export async function testsFor(tree: Tree, question: { path: string }): Promise<string> {
  const { path } = fileAt(tree, question.path);
  const graph = await graphOf(tree);
  const steps = dependents(graph, [path]);
  const tests = [...steps.keys()].filter((file) => graph.tests.has(file));
  const { near = [], far = [] } = Object.groupBy(tests, (test) => ((steps.get(test) ?? 0) <= 1 ? "near" : "far"));
  const untraced = untraceableTests(graph).filter((test) => !steps.has(test));
  return [
    ...(tests.length === 0 ? [`No test imports ${path} (${BY_IMPORTS}).`] : []),
    ...section(`Tests that import it; ${BY_IMPORTS}`, near),
    ...section(`Tests that reach it through other files; ${BY_IMPORTS}`, far, 3000),
    ...section("Tests that may reach it, since imports do not tell what they run", untraced, 1000),
  ].join("\n");
}

interface Subject {
  graph: Graph;
  heading: string[];
  groups: { title: string; places: Places }[];
}

async function subject(tree: Tree, written: string, path: string | undefined): Promise<Subject> {
  const graph = await graphOf(tree);
  const definitions = definitionsOf(graph, written, path);
  const name = definitions[0]?.symbol.name ?? splitName(written).name;
  const { exact, byName } = await usesOf(tree, graph, name, definitions);
  const heading = [
    ...ofOthers(written, definitions),
    listing(definitions.map(located), "", 600) || `No definition of ${written} was found${path ? ` in ${path}` : ""}.`,
    ...(definitions.length > 1 ? ["[Uses of all of these follow. Give a path, or Class.method, for one.]"] : []),
  ];
  const titled = (title: string, places: Places): Subject["groups"][number] => ({
    title: `[${title}: ${places.values().reduce((sum, lines) => sum + lines.length, 0)}]`,
    places: new Map([...places].sort(([a], [b]) => +graph.tests.has(a) - +graph.tests.has(b) || (a < b ? -1 : 1))),
  });
  const groups = [
    ...(exact ? [titled("Uses; exact, from the type checker", exact)] : []),
    ...(!exact || byName.size > 0
      ? [titled(`${exact ? "Possible uses on untyped values" : "Uses"}; matched by name`, byName)]
      : []),
  ];
  return { graph, heading, groups };
}

export async function references(tree: Tree, { name, path }: { name: string; path?: string }): Promise<string> {
  const { heading, groups } = await subject(tree, name, path);
  const parts = groups.map(async ({ title, places }) => {
    const texts = await readTexts(tree, [
      ...places
        .keys()
        .take(MAX_QUOTED_FILES)
        .map((file) => fileAt(tree, file)),
    ]);
    const rows = [...places].flatMap(([file, numbers], index) => {
      const lines = linesOf(texts[index] ?? "");
      return [file, ...numbers.map((line) => `${line}:${lines[line - 1]?.trim().slice(0, 160) ?? ""}`)];
    });
    return [title, listing(rows, "impact is more compact.")];
  });
  return [...heading, ...(await Promise.all(parts)).flat()].filter(Boolean).join("\n");
}

/** The functions of `path` that hold these lines. */
function holders(graph: Graph, path: string, lines: number[]): string {
  const symbols = graph.files.get(path)?.symbols ?? [];
  const held = Map.groupBy(lines, (line) => symbols.findLast((symbol) => symbol.start <= line && line <= symbol.end));
  const named = [...held].flatMap(([symbol, at]) => (symbol ? `${qualified(symbol)}:${at}` : []));
  const shown = named.length > 12 ? [...named.slice(0, 12), `and ${named.length - 12} more`] : named;
  return [path, ...(held.has(undefined) ? [`:${held.get(undefined)}`] : []), ...shown.map((name) => ` ${name}`)].join(
    "",
  );
}

function fallout(graph: Graph, users: string[], known: string[]): string[] {
  const further = [...dependents(graph, users)]
    .filter(([path, steps]) => steps > 0 && !known.includes(path))
    .map(([path]) => path);
  const isTest = (path: string): boolean => graph.tests.has(path);
  return [
    ...section("Tests that use it", users.filter(isTest), 1500),
    ...section(
      `Files that depend on those; ${BY_IMPORTS}`,
      further.filter((path) => !isTest(path)),
      300,
    ),
    ...section("Tests that depend on those", further.filter(isTest), 300),
  ];
}

export async function impact(tree: Tree, { name, path }: { name?: string; path?: string }): Promise<string> {
  if (name) {
    const { graph, heading, groups } = await subject(tree, name, path);
    const uses = groups.flatMap(({ title, places }) => {
      const inCode = [...places].filter(([file]) => !graph.tests.has(file) || file.endsWith(".rs"));
      return [
        title,
        listing(
          inCode.map(([file, lines]) => holders(graph, file, lines)),
          "Give a path to narrow it.",
        ),
      ];
    });
    const users = [...new Set(groups.flatMap(({ places }) => [...places.keys()]))];
    return [...heading, ...uses, ...fallout(graph, users, [])].filter(Boolean).join("\n");
  }
  if (!path) throw new AgentikasError("invalid-request", "Give the name of a symbol, the path of a file, or both.");
  const file = fileAt(tree, path).path;
  const graph = await graphOf(tree);
  const users = [...(graph.importers.get(file) ?? [])];
  if (users.length === 0) return importers(tree, { path });
  const code = users.filter((user) => !graph.tests.has(user));
  return [`[Impact of ${file}; ${BY_IMPORTS}]`, ...section("Importers", code), ...fallout(graph, users, [file])].join(
    "\n",
  );
}

import type { Node } from "typescript/ast";
import type { Tree } from "../codebase/tree.ts";
import { type Language, languageOf } from "../syntax/parse.ts";
import { type Compiled, isScript, ROOT, withCompiler } from "./compiler.ts";
import type { Definition } from "./definitions.ts";
import { linesNaming } from "./extract.ts";
import type { Graph } from "./graph.ts";
import { LANGUAGES } from "./languages.ts";

/** Lines by file. */
export type Places = Map<string, number[]>;

export interface Uses {
  /** Confirmed by the type checker. Absent where it was not asked. */
  exact?: Places;
  /** Where the name stands and nothing says what it refers to. */
  byName: Places;
}

/** Each definition costs the compiler one search. */
const MAX_SEARCHES = 20;

function add(places: Places, path: string, line: number): void {
  const lines = places.get(path) ?? [];
  if (!lines.includes(line))
    places.set(
      path,
      [...lines, line].sort((a, b) => a - b),
    );
}

/** Converts between lines and offsets by the graph's rule, in which only a line feed ends a line. */
class Lines {
  readonly #texts: Compiled["texts"];
  readonly #starts = new Map<string, number[]>();

  constructor(texts: Compiled["texts"]) {
    this.#texts = texts;
  }

  #startsOf(path: string): number[] {
    const known = this.#starts.get(path);
    if (known) return known;
    const text = this.#texts.get(path) ?? "";
    const starts = [0];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
    this.#starts.set(path, starts);
    return starts;
  }

  at(path: string, offset: number): number {
    return this.#startsOf(path).findLastIndex((start) => start <= offset) + 1;
  }

  offsetsOf(name: string, path: string, line: number): number[] {
    const [start = 0, end] = this.#startsOf(path).slice(line - 1, line + 1);
    const words = (this.#texts.get(path) ?? "").slice(start, end).matchAll(/#?[\w$\u00aa-\uffff]+/g);
    return [...words].filter(([word]) => word === name).map(({ index }) => start + index);
  }
}

async function checked(
  { project, texts }: Compiled,
  name: string,
  definitions: Definition[],
  named: Places,
): Promise<Uses | undefined> {
  const ast = await import("typescript/ast");
  const lines = new Lines(texts);
  const exact: Places = new Map();
  const starts = new Set<Node>();
  for (const { path, symbol } of definitions) {
    const source = await project.program.getSourceFile(`${ROOT}/${path}`);
    const [offset] = lines.offsetsOf(name, path, symbol.line);
    if (!source || offset === undefined) return undefined;
    starts.add(ast.getTouchingPropertyName(source, offset));
  }

  /** The property that hands `node` on, as in `{ parse: parse }` or `exports.parse = parse`. Its uses count too. */
  function handedOnAs(node: Node): Node | undefined {
    const { parent } = node;
    if (ast.isShorthandPropertyAssignment(parent)) return node;
    if (ast.isPropertyAssignment(parent) && parent.initializer === node) return parent.name;
    const assigned =
      ast.isBinaryExpression(parent) &&
      parent.right === node &&
      parent.operatorToken.kind === ast.SyntaxKind.EqualsToken;
    return assigned && ast.isPropertyAccessExpression(parent.left) ? parent.left.name : undefined;
  }

  for (const start of starts) {
    const groups = await project.languageService.getReferencedSymbolsForNode(start, start.getStart());
    const handles = groups.flatMap(({ references }) => references);
    // A handle fetches its whole file unless that has already arrived, so each file is fetched once, first.
    const paths = new Set(handles.map(({ path }) => path));
    await Promise.all([...paths].map((path) => project.program.getSourceFileByPath(path)));
    for (const node of await Promise.all(handles.map((handle) => handle.resolve(project)))) {
      const file = node?.getSourceFile().fileName.slice(ROOT.length + 1) ?? "";
      if (!node || !texts.has(file)) continue;
      add(exact, file, lines.at(file, node.getStart()));
      const property = handedOnAs(node);
      if (property?.getText() === name && starts.size < MAX_SEARCHES) starts.add(property);
    }
  }

  // On an untyped value the checker can neither confirm a use nor rule it out.
  const byName: Places = new Map();
  await Promise.all(
    [...named].map(async ([path, candidates]) => {
      const open = candidates.filter((line) => !exact.get(path)?.includes(line));
      if (!texts.has(path)) return byName.set(path, open);
      const offsets = open.flatMap((line) => lines.offsetsOf(name, path, line));
      const symbols = offsets.length > 0 ? await project.checker.getSymbolAtPosition(`${ROOT}/${path}`, offsets) : [];
      for (const [index, offset] of offsets.entries()) if (!symbols[index]) add(byName, path, lines.at(path, offset));
    }),
  );
  return { exact, byName };
}

const familyOf = (path: string): unknown => LANGUAGES[languageOf(path) as Language].imports;

export async function usesOf(tree: Tree, graph: Graph, name: string, definitions: Definition[]): Promise<Uses> {
  const families = new Set(definitions.map(({ path }) => familyOf(path)));
  const named: Places = new Map();
  const bare = name.replace(/^#/, "");
  for (const [path, facts] of graph.files) {
    const lines = linesNaming(facts, bare);
    if (lines.length > 0 && (families.size === 0 || families.has(familyOf(path)))) named.set(path, lines);
  }

  const scripts = definitions.filter(({ path }) => isScript(path));
  const typed = scripts.length > 0 && scripts.length <= MAX_SEARCHES;
  const uses = (typed && (await withCompiler(tree, graph, (compiled) => checked(compiled, name, scripts, named)))) || {
    byName: named,
  };
  for (const { path, symbol } of definitions) {
    for (const places of [uses.exact, uses.byName]) {
      const lines = places?.get(path)?.filter((line) => line !== symbol.line) ?? [];
      if (lines.length > 0) places?.set(path, lines);
      else places?.delete(path);
    }
  }
  return uses;
}

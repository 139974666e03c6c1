import { readFileSync } from "node:fs";
import { type Node, Query, type QueryCapture, type Tree } from "web-tree-sitter";
import { deadline, type Language, languageOf, withTree } from "../syntax/parse.ts";
import { componentOf, isComponent } from "./components.ts";
import { type Declaration, declarationsIn, namesIn } from "./declarations.ts";
import { COMPUTED, unquote } from "./imports/layout.ts";
import { LANGUAGES } from "./languages.ts";
import { preambleOf } from "./preamble.ts";
import { lineBreaksOf } from "./prose.ts";
import { skeletonOf } from "./skeleton.ts";
import { sketchOf } from "./sketch.ts";

const KINDS = ["test", "method", "function", "class", "type", "impl", "module", "field", "variable"] as const;
type Kind = (typeof KINDS)[number];

/** Lines count from 1. */
export interface CodeSymbol {
  name: string;
  kind: Kind;
  /** The class, type or function that it belongs to. */
  owner?: string;
  /** Includes the comments, decorators and attributes above it. */
  start: number;
  /** Where its name stands. */
  line: number;
  end: number;
}

/** What one file says by itself, so that it holds for every tree with the same blob. */
export interface FileFacts {
  /** In order of position, each before what it holds. */
  symbols: CodeSymbol[];
  imports: string[];
  /** The text without its comments and strings, every line in its place. It may have lost its indentation. */
  code: string;
  /** Of `code`, to pass over most files that lack a name. */
  sketch: string;
}

/** For a file that is not read: it defines nothing and may import anything. */
export const UNKNOWN: FileFacts = { symbols: [], imports: [COMPUTED], code: "", sketch: "" };

const queries = new Map<Language, Query>();

function queryFor(language: Language, tree: Tree): Query {
  const source = (name: string): string => readFileSync(new URL(`queries/${name}.scm`, import.meta.url), "utf8");
  const query = queries.get(language) ?? new Query(tree.language, LANGUAGES[language].queries.map(source).join("\n"));
  queries.set(language, query);
  return query;
}

const TEST_MARK = /^(#\[[\w:]*test\b|\* @test\b)/i;

function symbolAt({ node, name }: Declaration, kind: Kind, owner: string | undefined, preamble: string[]): CodeSymbol {
  return {
    name: unquote(name.text).replace(/\s+/g, " ").slice(0, 120),
    kind: preamble.some((line) => TEST_MARK.test(line)) ? "test" : kind,
    start: node.startPosition.row - preamble.length + 1,
    line: name.startPosition.row + 1,
    end: node.endPosition.row + 1,
    owner,
  };
}

/** A symbol with the offsets of its node. */
interface Placed {
  symbol: CodeSymbol;
  from: number;
  to: number;
}

/** A field that is declared among a constructor's parameters belongs to the class. */
const canOwn = (outer: Placed, inner: Placed): boolean =>
  (outer.to > inner.to || outer.from < inner.from) &&
  !(inner.symbol.kind === "field" && /^(constructor|__construct)$/.test(outer.symbol.name));

function withOwners(placed: Placed[]): CodeSymbol[] {
  const open: Placed[] = [];
  return placed
    .sort((a, b) => a.from - b.from || b.to - a.to)
    .map((next) => {
      while ((open.at(-1)?.to ?? Infinity) < next.to) open.pop();
      next.symbol.owner ??= open.findLast((outer) => canOwn(outer, next))?.symbol.name;
      open.push(next);
      return next.symbol;
    });
}

/** A stretch of comment or string, by its offsets. */
type Prose = [from: number, to: number];

function codeOutside(prose: Prose[], path: string, source: string): string {
  // PHP's `$` marks a variable and is no part of its name.
  const text = languageOf(path) === "php" ? source.replaceAll("$", " ") : source;
  let code = "";
  let at = 0;
  for (const [from, to] of prose.sort((a, b) => a[0] - b[0])) {
    if (to <= at) continue;
    code += `${text.slice(at, from)} ${lineBreaksOf(text.slice(Math.max(at, from), to))}`;
    at = to;
  }
  return `${code}${text.slice(at)}\n`;
}

/** `@name` is a name itself and `@names` holds some. With neither, the declarations lie within `node`. */
function declarationsOf(node: Node, named: QueryCapture | undefined): Declaration[] {
  if (!named) return declarationsIn(node);
  return (named.name === "name" ? [named.node] : namesIn(named.node)).map((name) => ({ name, node }));
}

function factsIn(tree: Tree, path: string, lines: string[], codeOf: (prose: Prose[]) => string): FileFacts {
  const language = languageOf(path) as Language;
  const rules = LANGUAGES[language].imports;
  const symbols = new Map<number, Placed>();
  const imports = new Set(rules.implicit);
  const prose: Prose[] = [];

  const isLate = deadline();
  const matches = queryFor(language, tree).matches(tree.rootNode, { progressCallback: isLate });
  if (isLate()) return UNKNOWN;
  for (const { captures } of matches) {
    let named: QueryCapture | undefined;
    let owner: string | undefined;
    let whole: QueryCapture | undefined;
    for (const capture of captures) {
      const { name: label, node } = capture;
      if (label === "prose") prose.push([node.startIndex, node.endIndex]);
      else if (label === "import") for (const specifier of rules.specifiers(node)) imports.add(specifier);
      else if (label === "name" || label === "names") named = capture;
      else if (label === "owner") owner = node.text.match(/\w+/)?.[0];
      else if (KINDS.includes(label as Kind)) whole = capture;
    }
    if (!whole) continue;
    const kind = whole.name as Kind;
    for (const declaration of declarationsOf(whole.node, named)) {
      const { name, node } = declaration;
      // Several patterns can match one declaration; the kind listed first is the more telling.
      const rival = symbols.get(name.startIndex);
      if (rival && KINDS.indexOf(rival.symbol.kind) <= KINDS.indexOf(kind)) continue;
      const symbol = symbolAt(declaration, kind, owner, preambleOf(lines, node.startPosition.row, language));
      symbols.set(name.startIndex, { symbol, from: node.startIndex, to: node.endIndex });
    }
  }
  const code = codeOf(prose);
  return { symbols: withOwners([...symbols.values()]), imports: [...imports], code, sketch: sketchOf(code) };
}

/** From all of the file. */
export function extractWhole(path: string, text: string): Promise<FileFacts> {
  return withTree(path, text, (tree) =>
    factsIn(tree, path, text.split("\n"), (prose) => codeOutside(prose, path, text)),
  );
}

/** The facts of its scripts. Its template counts as code, so that the names there are found. */
async function extractComponent(path: string, text: string): Promise<FileFacts> {
  const { script, extension, template, imports } = componentOf(path, text);
  const facts = await extract(path + extension, script);
  const markup = template.split("\n");
  const code = facts.code
    .split("\n")
    .map((line, row) => line + (markup[row] ?? ""))
    .join("\n");
  return { ...facts, imports: [...new Set([...facts.imports, ...imports])], code, sketch: sketchOf(code) };
}

/** The same facts in about half the time, from the file's skeleton wherever that parses. */
export async function extract(path: string, text: string): Promise<FileFacts> {
  if (isComponent(path)) return extractComponent(path, text);
  const { shape } = LANGUAGES[languageOf(path) as Language];
  const lines = text.split("\n");
  const skeleton = shape && skeletonOf(text, lines, shape);
  if (!skeleton) return extractWhole(path, text);
  const facts = await withTree(path, skeleton.text, (tree) =>
    tree.rootNode.hasError ? undefined : factsIn(tree, path, lines, () => skeleton.code),
  );
  return facts ?? extractWhole(path, text);
}

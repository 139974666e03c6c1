import { readFileSync } from "node:fs";
import { type Node, Query, type Tree } from "web-tree-sitter";
import { deadline, type Language, languageOf, withTree } from "../syntax/parse.ts";
import { COMPUTED, unquote } from "./imports/layout.ts";
import { LANGUAGES } from "./languages.ts";

const KINDS = ["test", "method", "function", "class", "type", "impl", "module", "field", "variable"] as const;

/** Lines count from 1. */
export interface CodeSymbol {
  name: string;
  kind: (typeof KINDS)[number];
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
  /** `\nname 3,8` for each identifier outside comments and strings: a tenth of the memory of a map. */
  names: string;
}

/** For a file that is not read: it defines nothing and may import anything. */
export const UNKNOWN: FileFacts = { symbols: [], imports: [COMPUTED], names: "" };

export function linesNaming({ names }: FileFacts, name: string): number[] {
  const at = names.indexOf(`\n${name} `);
  if (at < 0) return [];
  const from = at + name.length + 2;
  return names.slice(from, names.indexOf("\n", from)).split(",").map(Number);
}

const queries = new Map<Language, Query>();

function queryFor(language: Language, tree: Tree): Query {
  const source = (name: string): string => readFileSync(new URL(`queries/${name}.scm`, import.meta.url), "utf8");
  const query = queries.get(language) ?? new Query(tree.language, LANGUAGES[language].queries.map(source).join("\n"));
  queries.set(language, query);
  return query;
}

const PREAMBLE = /^\s*(\/\/|\/\*|\*[\s/]|\*$|#(?!!)|@)/;
const TEST_MARK = /^\s*(#\[[\w:]*test\b|\* @test\b)/im;

function symbolAt(
  node: Node,
  name: Node,
  kind: CodeSymbol["kind"],
  owner: string | undefined,
  lines: string[],
): CodeSymbol {
  const first = node.startPosition.row;
  let top = first;
  while (top > 0 && PREAMBLE.test(lines[top - 1] ?? "")) top--;
  const marked = top < first && TEST_MARK.test(lines.slice(top, first).join("\n"));
  return {
    name: unquote(name.text).replace(/\s+/g, " ").slice(0, 120),
    kind: marked ? "test" : kind,
    start: top + 1,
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

function withOwners(placed: Placed[]): CodeSymbol[] {
  const open: Placed[] = [];
  return placed
    .sort((a, b) => a.from - b.from || b.to - a.to)
    .map((next) => {
      while ((open.at(-1)?.to ?? Infinity) < next.to) open.pop();
      next.symbol.owner ??= open.findLast(({ to, from }) => to > next.to || from < next.from)?.symbol.name;
      open.push(next);
      return next.symbol;
    });
}

function namesOutside(prose: [number, number][], text: string): string {
  const found = new Map<string, { last: number; entry: string }>();
  const words = /[A-Za-z_$\u00aa-\uffff][\w$\u00aa-\uffff]*/g;
  let line = 1;
  let lineEnd = text.indexOf("\n");
  let next = 0;
  prose.sort((a, b) => a[0] - b[0]);
  for (let match = words.exec(text); match; match = words.exec(text)) {
    const { 0: word, index } = match;
    while (next < prose.length && (prose[next] as [number, number])[1] <= index) next++;
    const around = prose[next];
    if (around && around[0] <= index) {
      // Comments can be most of a file, so their words are not even matched.
      words.lastIndex = Math.max(words.lastIndex, around[1] - 1);
      continue;
    }
    for (; lineEnd >= 0 && lineEnd < index; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    const known = found.get(word);
    if (!known) found.set(word, { last: line, entry: `\n${word} ${line}` });
    else if (known.last !== line) [known.last, known.entry] = [line, `${known.entry},${line}`];
  }
  return `${Array.from(found.values(), ({ entry }) => entry).join("") || "\n"}\n`;
}

export function extract(path: string, text: string): Promise<FileFacts> {
  return withTree(path, text, (tree) => {
    const language = languageOf(path) as Language;
    const rules = LANGUAGES[language].imports;
    const lines = text.split("\n");
    const symbols = new Map<number, Placed>();
    const imports = new Set(rules.implicit);
    const prose: [number, number][] = [];

    const isLate = deadline();
    const matches = queryFor(language, tree).matches(tree.rootNode, { progressCallback: isLate });
    if (isLate()) return UNKNOWN;
    for (const { captures } of matches) {
      const captured = (label: string): Node | undefined => captures.find(({ name }) => name === label)?.node;
      const words = captured("prose");
      if (words) {
        prose.push([words.startIndex, words.endIndex]);
        continue;
      }
      const imported = captured("import");
      for (const specifier of imported ? rules.specifiers(imported) : []) imports.add(specifier);

      const name = captured("name");
      const kind = KINDS.find(captured);
      if (!name || !kind) continue;
      // Several patterns can match one declaration; the kind listed first is the more telling.
      const rival = symbols.get(name.startIndex);
      if (rival && KINDS.indexOf(rival.symbol.kind) <= KINDS.indexOf(kind)) continue;
      const owner = captured("owner")?.text.match(/\w+/)?.[0];
      const node = captured(kind) as Node;
      symbols.set(name.startIndex, {
        symbol: symbolAt(node, name, kind, owner, lines),
        from: node.startIndex,
        to: node.endIndex,
      });
    }
    // PHP's `$` marks a variable and is no part of its name.
    const code = language === "php" ? text.replaceAll("$", " ") : text;
    return { symbols: withOwners([...symbols.values()]), imports: [...imports], names: namesOutside(prose, code) };
  });
}

import { isTestPath } from "#core/policy/paths.ts";
import { cleanPath } from "../codebase/tree.ts";
import type { CodeSymbol } from "./extract.ts";
import { type Graph, qualified } from "./graph.ts";

export interface Definition {
  path: string;
  symbol: CodeSymbol;
}

/** A name as people write it: `parse`, `parse()`, `Parser.parse`, `Parser::parse`, `App\Parser` or `List[kDrain]`. */
export function splitName(written: string): { name: string; owner?: string } {
  const [name = "", owner] = written
    .trim()
    .replace(/\(.*$/, "")
    .split(/\.prototype(?:\.|(?=\[))|\.(?![\w$.]*\])|::\$?|->|\\|\b(?=\[[\w$.]+\]$)/)
    .reverse();
  return { name, owner };
}

/** Symbols that pass `wanted`, in the file or folder `within`: the code's before the tests', members last. */
export function symbolsWhere(graph: Graph, wanted: (symbol: CodeSymbol) => boolean, within = ""): Definition[] {
  const scope = cleanPath(within);
  const file = graph.files.get(scope);
  const folder = scope && `${scope}/`;
  const files = file ? [[scope, file] as const] : graph.files.entries().filter(([path]) => path.startsWith(folder));
  const found: (Definition & { rank: number })[] = [];
  for (const [path, { symbols }] of files) {
    for (const symbol of symbols) {
      if (wanted(symbol)) found.push({ path, symbol, rank: (isTestPath(path) ? 2 : 0) + (symbol.owner ? 1 : 0) });
    }
  }
  return found.sort((a, b) => a.rank - b.rank);
}

/** As an answer gives it. A quoted name, or the title of the test that holds it, can have dots and brackets of its own. */
export const isVerbatim = (whole: string, symbol: CodeSymbol): boolean =>
  whole.endsWith(symbol.name) && (whole === symbol.name || whole === qualified(symbol));

export function definitionsOf(graph: Graph, written: string, within?: string): Definition[] {
  const { name, owner } = splitName(written);
  const whole = written.trim();
  const named = symbolsWhere(
    graph,
    (symbol) => (symbol.name === name || isVerbatim(whole, symbol)) && symbol.kind !== "impl" && symbol.kind !== "test",
    within,
  );
  // What stands before the dot may be a module or a variable, which is no symbol's owner.
  const meant = named.filter(({ symbol }) => isVerbatim(whole, symbol) || (owner && symbol.owner === owner));
  return meant.length > 0 ? meant : named;
}

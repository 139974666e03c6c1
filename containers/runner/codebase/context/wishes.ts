import type { CodeSymbol } from "../../graph/extract.ts";
import { blocksOf, CODE_BLOCK_CHARS, framed, scoreBlocks } from "./blocks.ts";
import { type Page, type Range, textOf, tokensIn, type Wish, whole } from "./excerpt.ts";
import { countIn, type Focus, type Term } from "./request.ts";

// What to show of each kind of file. `priority` is that of a file's most needed lines; the rest come later.

const HEAD_CHARS = 1200;
const HELPER_CHARS = 700;
const TAIL_LINES = 6;

const wish = (page: Page, priority: number, ...ranges: Range[]): Wish => ({ page, priority, ranges });
const span = ({ start, end }: CodeSymbol): Range => [start, end];
const size = (page: Page, range: Range = whole(page)): number => tokensIn(textOf(page, range));

/** The imports and set-up before the first function or test, without a licence or other long opening comment. */
function head(page: Page): Range[] {
  const body = page.symbols.find(({ kind }) => kind !== "variable")?.start ?? page.lines.length + 1;
  const code = page.lines.findIndex((line) => !/^\s*(\/\/|\/\*|\*|#(?![[!])|$)/.test(line)) + 1;
  const first = code > 5 ? code : 1;
  let last = first - 1;
  while (last + 1 < body && textOf(page, [first, last + 1]).length <= HEAD_CHARS) last++;
  return last >= first ? [[first, last]] : [];
}

/** The last lines, as many as it takes for them to occur only once, so that an edit can append after them. */
function tail(page: Page, end: number = page.lines.length): Range {
  const text = textOf(page, whole(page));
  const repeats = (part: string): boolean => text.indexOf(part) !== text.lastIndexOf(part);
  let first = Math.max(1, end - TAIL_LINES + 1);
  while (first > 1 && end - first < 60 && repeats(textOf(page, [first, end]))) first--;
  return [first, end];
}

const namesIn = (page: Page, ranges: Range[]): string[] =>
  ranges.flatMap((range) => textOf(page, range).match(/[\w$]+/g) ?? []);

const isUsed = ({ name, owner, kind }: CodeSymbol, used: Set<string>): boolean =>
  !owner && kind !== "test" && kind !== "impl" && used.has(name);

/** Short functions, types and constants of the same file that these lines use. */
function helpers(page: Page, ranges: Range[]): Range[] {
  const used = new Set(namesIn(page, ranges));
  return page.symbols
    .filter((symbol) => isUsed(symbol, used))
    .map(span)
    .filter((range) => textOf(page, range).length <= HELPER_CHARS)
    .slice(0, 5);
}

function exportLines({ lines }: Page): Range[] {
  const starts = lines.flatMap((line, at) =>
    /^(module\.exports\b|exports\.|export (\{|=|default \w+;?$)|__all__)/.test(line) ? at : [],
  );
  return starts.slice(-6).map((at) => {
    const closing = /[{[(]$/.test(lines[at] ?? "")
      ? lines.slice(at, at + 30).findIndex((line) => /^[}\])]/.test(line))
      : 0;
    return [at + 1, at + 1 + Math.max(0, closing)];
  });
}

/** `share`: the part of the budget up to which a file is shown whole. Otherwise `most` blocks that score `least`. */
const DEPTHS = {
  lead: { share: 0.35, most: 16, least: 0.25 },
  named: { share: 0.2, most: 8, least: 0.35 },
  related: { share: 0.12, most: 5, least: 0.45 },
};

/** A file that will probably be edited. */
export function sourceWishes(page: Page, focus: Focus, priority: number, depth: keyof typeof DEPTHS): Wish[] {
  const { budget } = focus;
  const { share, most, least } = DEPTHS[depth];
  const all = size(page) <= budget * share ? [wish(page, priority, whole(page))] : [];
  const inTests = (line: number): boolean =>
    page.symbols.some(({ kind, start, end }) => kind === "test" && start <= line && line <= end);
  const blocks = blocksOf(page, CODE_BLOCK_CHARS).filter(({ range }) => !inTests(range[0]));
  const relevant = scoreBlocks(page, blocks, focus)
    .filter(({ score }) => score >= least)
    .slice(0, most);
  const best = relevant.slice(0, 2);
  // A change that touches much of a file is likely to need the rest of it too.
  const isSpread = relevant.reduce((sum, { range }) => sum + size(page, range), 0) >= size(page) * 0.15;
  const functions = best.filter(({ symbol }) => symbol?.kind === "function" || symbol?.kind === "method");
  return [
    ...all,
    ...relevant.map((block) => wish(page, priority + (1 - block.score) * 6, ...framed(block))),
    wish(page, priority + 1, ...head(page)),
    wish(page, priority + 2, ...exportLines(page)),
    ...functions
      .map(({ symbol }) => span(symbol as CodeSymbol))
      .filter((range) => size(page, range) <= budget * share)
      .map((range) => wish(page, priority + 4, range)),
    ...helpers(
      page,
      best.map(({ range }) => range),
    ).map((range) => wish(page, priority + 5, range)),
    ...(isSpread && size(page) <= budget * share * 1.6 ? [wish(page, priority + 6, whole(page))] : []),
    // With nothing to go by, a file that was asked for is read from its top.
    ...(relevant.length === 0 ? blocks.slice(0, 8).map((block) => wish(page, priority + 3, ...framed(block))) : []),
  ];
}

/** Definitions in other files that the `shown` lines use and that the request's words point at. */
export function borrowedWishes(shown: Wish[], pages: Page[], { weights }: Focus, priority: number): Wish[] {
  const used = new Set(shown.flatMap(({ page, ranges }) => namesIn(page, ranges)));
  const worth = (name: string): number =>
    weights.entries().reduce((sum, [term, weight]) => sum + (countIn(name, term) > 0 ? weight : 0), 0);
  return pages
    .flatMap((page) =>
      page.symbols
        .filter((symbol) => isUsed(symbol, used))
        .map((symbol) => ({ page, symbol, worth: worth(symbol.name) })),
    )
    .filter(({ page, symbol, worth }) => worth > 0 && textOf(page, span(symbol)).length <= HEAD_CHARS)
    .sort((a, b) => b.worth - a.worth)
    .slice(0, 2)
    .map(({ page, symbol }) => wish(page, priority, span(symbol)));
}

/** A file that only has to follow a change: the lines that name what the request names. */
export function mentionWishes(page: Page, terms: Term[], priority: number): Wish[] {
  const lines = page.lines.flatMap((line, at) => (terms.some((term) => countIn(line, term) > 0) ? at + 1 : []));
  const around = (line: number): Range => [Math.max(1, line - 2), Math.min(page.lines.length, line + 2)];
  return lines.slice(0, 4).map((line, at) => wish(page, priority + at / 2, around(line)));
}

/** Enough to add a test in the file's own manner: its set-up, the nearest tests, and its end. */
export function testWishes(page: Page, focus: Focus, priority: number, examples: number): Wish[] {
  const blocks = blocksOf(page, 2000);
  const tests = blocks.filter(
    ({ symbol, range }) => symbol?.kind === "test" && symbol.end === range[1] && symbol.line >= range[0],
  );
  const ranked = scoreBlocks(page, tests.length > 0 ? tests : blocks, focus);
  const chosen = (ranked.length > 0 ? ranked.filter(({ score }) => score >= 0.7) : tests.slice(-1)).slice(0, examples);
  return [
    wish(page, priority, ...head(page), tail(page)),
    ...chosen.map((block, at) => wish(page, priority + 0.5 + at * 4, ...framed(block))),
    ...helpers(
      page,
      chosen.slice(0, 1).map(({ range }) => range),
    ).map((range) => wish(page, priority + 3, range)),
  ];
}

/** Declarations and prose are edited in one or two places, next to what resembles the change. */
export function passageWishes(page: Page, focus: Focus, priority: number, passages: number): Wish[] {
  if (size(page) <= 300) return [wish(page, priority, whole(page))];
  const ranked = scoreBlocks(page, blocksOf(page, 900), focus).filter(({ score }) => score >= 0.4);
  if (ranked.length === 0) return [wish(page, priority, [1, Math.min(30, page.lines.length)])];
  return ranked.slice(0, passages).map((block) => wish(page, priority + (1 - block.score) * 5, ...framed(block)));
}

export function typeWishes(page: Page, focus: Focus, priority: number): Wish[] {
  return [...passageWishes(page, focus, priority, 4), wish(page, priority + 1, tail(page))];
}

const DEPENDENCY_LIST =
  /^\s*"(\w*dependencies|require)"\s*:|^\[[\w.-]*dependencies\]|^(dependencies|install_requires)\s*=/i;

/** The runtime dependencies, and any other list that holds a package that the request names. */
export function manifestWishes(page: Page, { weights }: Focus, priority: number): Wish[] {
  const lists = page.lines.flatMap((line, at): Range[] => {
    if (!DEPENDENCY_LIST.test(line)) return [];
    const length = page.lines.slice(at + 1).findIndex((next) => /^\s*[}\]]|^\[/.test(next));
    return [[at + 1, length < 0 ? page.lines.length : at + 2 + length]];
  });
  const listed = (range: Range, term: Term): boolean =>
    term.identifier !== undefined && countIn(textOf(page, range), term) > 0;
  const needed = lists.filter(
    (range) =>
      !/dev|peer|optional/i.test(page.lines[range[0] - 1] ?? "") || weights.keys().some((term) => listed(range, term)),
  );
  const shown = needed.length > 0 ? needed : lists.slice(0, 1);
  return [wish(page, priority, ...(shown.length > 0 ? shown : [[1, Math.min(60, page.lines.length)] as Range]))];
}

import type { CodeSymbol } from "../../graph/extract.ts";
import { fitting } from "../listing.ts";

/** First and last line, counted from 1. */
export type Range = [first: number, last: number];

export const BYTES_PER_TOKEN = 3.5;
/** A gap shorter than this costs less to show than to mark. */
const SHORT_GAP_CHARS = 100;
const GAP_NAMES_CHARS = 60;

/** As the text stands in a request's JSON, where a line break or a quote takes two bytes. */
export const tokensIn = (text: string): number => Math.ceil(Buffer.byteLength(JSON.stringify(text)) / BYTES_PER_TOKEN);

export interface Page {
  path: string;
  lines: string[];
  symbols: CodeSymbol[];
}

export const textOf = ({ lines }: Page, [first, last]: Range): string => lines.slice(first - 1, last).join("\n");

export const whole = ({ lines }: Page): Range => [1, lines.length];

/** Names what is left out, so that the reader knows that it exists and can ask for it. */
function elision({ symbols }: Page, [first, last]: Range): string {
  const outermost: CodeSymbol[] = [];
  for (const symbol of symbols) {
    const isInside = symbol.line >= first && symbol.line <= last && symbol.kind !== "variable";
    if (isInside && symbol.line > (outermost.at(-1)?.end ?? 0)) outermost.push(symbol);
  }
  const names = [...new Set(outermost.filter(({ kind }) => kind !== "test").map(({ name }) => name))];
  const shown = fitting(names, GAP_NAMES_CHARS);
  const listed = shown.length < names.length ? [...shown, "…"] : names;
  return `[… lines ${first}-${last}${listed.length > 0 ? `: ${listed.join(", ")}` : ""}]`;
}

/** The lines in `ranges` exactly as the file has them, with each gap marked. */
export function render(page: Page, ranges: Range[]): string {
  const parts = [`=== ${page.path}`];
  let next = 1;
  const skipTo = (line: number): void => {
    if (line <= next) return;
    const gap: Range = [next, line - 1];
    const isShort = line - next < SHORT_GAP_CHARS && textOf(page, gap).length < SHORT_GAP_CHARS;
    parts.push(isShort ? textOf(page, gap) : elision(page, gap));
    next = line;
  };
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    skipTo(first);
    if (last >= next) parts.push(textOf(page, [next, last]));
    next = Math.max(next, last + 1);
  }
  skipTo(page.lines.length + 1);
  return parts.join("\n");
}

/** Lines worth showing, all or none. Lower priorities are granted first. */
export interface Wish {
  page: Page;
  ranges: Range[];
  priority: number;
}

/** Grants wishes in order of priority, passing over those that no longer fit. Gives the text by path. */
export function grant(wishes: Wish[], budgetTokens: number): Map<string, string> {
  const granted = new Map<string, { ranges: Range[]; text: string; tokens: number }>();
  let left = budgetTokens;
  for (const wish of wishes.toSorted((a, b) => a.priority - b.priority)) {
    const before = granted.get(wish.page.path) ?? { ranges: [], tokens: 0 };
    const ranges = [...before.ranges, ...wish.ranges];
    const text = render(wish.page, ranges);
    const tokens = tokensIn(text) + 1;
    if (wish.ranges.length === 0 || tokens - before.tokens > left) continue;
    left -= tokens - before.tokens;
    granted.set(wish.page.path, { ranges, text, tokens });
  }
  return new Map(
    wishes.flatMap(({ page: { path } }) => (granted.has(path) ? [[path, granted.get(path)?.text ?? ""]] : [])),
  );
}

import type { CodeSymbol } from "../../graph/extract.ts";
import { type Page, type Range, textOf, whole } from "./excerpt.ts";
import { countIn, rarity, saturated, type Term } from "./request.ts";

/** A piece of a file that reads well alone: a symbol, a section of prose, or a paragraph of a long one. */
export interface Block {
  range: Range;
  /** The lines that open and close what it stands in. */
  frame: Range[];
  /** The symbol that it is, or is a part of. */
  symbol?: CodeSymbol;
}

const PARAGRAPH_LINES = 30;
const FENCE = /^\s*(```|~~~)/;

/** Headings as symbols, each reaching to the next, for Markdown, AsciiDoc and reStructuredText. */
export function sectionsOf(lines: string[]): CodeSymbol[] {
  let fenced = false;
  const headings = lines.flatMap((line, at) => {
    if (FENCE.test(line)) fenced = !fenced;
    const isUnderlined = /^\w/.test(line) && /^([=~^-])\1{2,}\s*$/.test(lines[at + 1] ?? "");
    return !fenced && (isUnderlined || /^(#+|=+) /.test(line))
      ? { name: line.replace(/^[#=]+ /, "").slice(0, 40), line: at + 1 }
      : [];
  });
  return headings.map(({ name, line }, at) => ({
    name,
    kind: "module",
    start: line,
    line,
    end: (headings[at + 1]?.line ?? lines.length + 1) - 1,
  }));
}

function paragraphs({ lines }: Page, [first, last]: Range): Range[] {
  const found: Range[] = [];
  let fenced = false;
  for (let line = first; line <= last; line++) {
    const text = lines[line - 1] ?? "";
    if (FENCE.test(text)) fenced = !fenced;
    if (text.trim() === "" && !fenced) continue;
    const open = found.at(-1);
    const continues = open?.[1] === line - 1 && line - open[0] < PARAGRAPH_LINES && !/^[-*|] /.test(text);
    if (continues) open[1] = line;
    else found.push([line, line]);
  }
  return found;
}

/** A signature may run over several lines; one of prose is the heading alone. */
function frameOf({ lines }: Page, { line, end }: CodeSymbol): Range[] {
  const head = lines.slice(line - 1, Math.min(end, line + 11));
  const opened = /[(,<]\s*$/.test(head[0] ?? "") ? head.findIndex((text) => /[{:]\s*$/.test(text)) : 0;
  const closing: Range[] = /^\s*[})\]]/.test(lines[end - 1] ?? "") ? [[end, end]] : [];
  return [[line, line + Math.max(0, opened)], ...closing];
}

/** Cuts a file along its symbols, and cuts those longer than `maxChars` along theirs. */
export function blocksOf(page: Page, maxChars: number): Block[] {
  function cut([first, last]: Range, symbols: CodeSymbol[], frame: Range[], holder?: CodeSymbol): Block[] {
    const blocks: Block[] = [];
    let next = first;
    const plainUpTo = (line: number): void => {
      for (const range of paragraphs(page, [next, line])) blocks.push({ range, frame, symbol: holder });
    };
    for (const [at, symbol] of symbols.entries()) {
      if (symbol.line < next) continue;
      const range: Range = [Math.max(next, symbol.start), Math.min(last, symbol.end)];
      plainUpTo(range[0] - 1);
      next = range[1] + 1;
      if (textOf(page, range).length <= maxChars) blocks.push({ range, frame, symbol });
      else {
        const inner = symbols.slice(at + 1).filter(({ line }) => line < next);
        blocks.push(...cut(range, inner, [...frame, ...frameOf(page, symbol)], symbol));
      }
    }
    plainUpTo(last);
    return blocks;
  }
  return cut(whole(page), page.symbols, []);
}

export const framed = ({ range, frame }: Block): Range[] => [range, ...frame];

export interface ScoredBlock extends Block {
  /** Relative to the file's best block, which has 1. */
  score: number;
}

/** The blocks that hold any term, best first. A term counts for more the fewer of this file's blocks hold it. */
export function scoreBlocks(page: Page, blocks: Block[], weights: Map<Term, number>): ScoredBlock[] {
  const texts = blocks.map(({ range }) => textOf(page, range));
  const meanLength = texts.reduce((sum, { length }) => sum + length, 0) / texts.length;
  const scored = blocks.map((block) => ({ ...block, score: 0 }));
  for (const [term, weight] of weights) {
    const counts = texts.map((text) => countIn(text, term));
    const worth = weight * rarity(counts.filter(Boolean).length, blocks.length);
    for (const [at, block] of scored.entries()) {
      const { symbol, range } = block;
      const declares = symbol !== undefined && symbol.line >= range[0] && symbol.line <= range[1];
      const inName =
        !symbol || countIn(symbol.name, term) === 0 ? 0 : !declares ? 0.3 : symbol.name === term.identifier ? 3 : 1;
      block.score += worth * (saturated(counts[at] ?? 0, (texts[at]?.length ?? 0) / meanLength) + inName);
    }
  }
  const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
  return scored
    .filter(({ score }) => score > 0)
    .map((block) => ({ ...block, score: block.score / best }))
    .sort((a, b) => b.score - a.score);
}

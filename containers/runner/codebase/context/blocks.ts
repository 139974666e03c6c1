import type { CodeSymbol } from "../../graph/extract.ts";
import { type Page, type Range, textOf, whole } from "./excerpt.ts";
import { countIn, type Focus, rarity, saturated, type Term } from "./request.ts";

/** A piece of a file that reads well alone: a symbol, a section of prose, or a paragraph of a long one. */
export interface Block {
  range: Range;
  /** The lines that open and close what it stands in. */
  frame: Range[];
  /** The symbol that it is, or is a part of. */
  symbol?: CodeSymbol;
}

export const CODE_BLOCK_CHARS = 2400;
const TYPICAL_BLOCK_CHARS = 600;
const PARAGRAPH_LINES = 30;
const FENCE = /^\s*(```|~~~)/;
/** An entry of an API reference, as Sphinx and mkdocstrings write it. */
const DIRECTIVE =
  /^\s*(?:\.\. (?:\w+:)?(?:auto)?(?:class|function|method|attribute|exception|decorator|data)::|:::) +[\w.]*?(\w+)(?![\w.])/;
/** What is left of the score of a file or block that has nothing to do with the class that the request names. */
export const OFF_SUBJECT = 0.4;

/** Headings and reference entries as symbols, each reaching to the next, for Markdown, AsciiDoc and reStructuredText. */
export function sectionsOf(lines: string[]): CodeSymbol[] {
  let fenced = false;
  const headings = lines.flatMap((line, at) => {
    if (FENCE.test(line)) fenced = !fenced;
    const entry = DIRECTIVE.exec(line)?.[1];
    if (entry && !fenced) return { name: entry, line: at + 1 };
    const isUnderlined = /^\w/.test(line) && /^([=~^-])\1{2,}\s*$/.test(lines[at + 1] ?? "");
    return !fenced && (isUnderlined || /^(#+|=+) /.test(line))
      ? { name: line.replace(/^[#=]+ | *[<[(].*/g, "").slice(0, 40), line: at + 1 }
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

/** Defining what the request names counts for far more than mentioning it. */
function inName({ symbol, range: [first, last] }: Block, term: Term): number {
  if (!symbol) return 0;
  if (countIn(symbol.name, term) === 0) return term.identifier && symbol.owner === term.identifier ? 1 : 0;
  const declares = symbol.line >= first && symbol.line <= last;
  return (symbol.name === term.identifier ? 2.5 : 1) * (!declares ? 0.3 : symbol.kind === "field" ? 0.5 : 1);
}

function evidence(
  page: Page,
  blocks: Block[],
  worth: (term: Term, holders: number) => number,
  terms: Iterable<Term>,
): number[] {
  const texts = blocks.map(({ range }) => textOf(page, range));
  const scores = blocks.map(() => 0);
  for (const term of terms) {
    const counts = texts.map((text) => countIn(text, term));
    const weight = worth(term, counts.filter(Boolean).length);
    for (const [at, block] of blocks.entries()) {
      const inText = saturated(counts[at] ?? 0, (texts[at]?.length ?? 0) / TYPICAL_BLOCK_CHARS);
      scores[at] = (scores[at] ?? 0) + weight * (inText + inName(block, term));
    }
  }
  return scores;
}

/** In a subject or a class that it extends, mentioning a subject, or defining something else that the request names. */
function onSubject(page: Page, { subjects, weights }: Focus): (block: Block) => boolean {
  const declared = page.symbols.filter(({ name }) => subjects.some(({ identifier }) => identifier === name));
  const family = new Set(declared.flatMap(({ line }) => textOf(page, [line, line]).match(/\w+/g) ?? []));
  const kin = page.symbols.filter(({ name, kind }) => family.has(name) && /class|type|impl/.test(kind));
  return ({ range, symbol }) =>
    kin.some(({ start, end }) => start <= range[0] && range[1] <= end) ||
    subjects.some((term) => symbol?.owner === term.identifier || countIn(textOf(page, range), term) > 0) ||
    weights.keys().some(({ identifier }) => symbol && identifier === symbol.name);
}

/** The blocks that hold any term, best first. A term counts for more the fewer of this file's blocks hold it. */
export function scoreBlocks(page: Page, blocks: Block[], focus: Focus): ScoredBlock[] {
  const { weights, subjects } = focus;
  const isOnSubject = onSubject(page, focus);
  const worth = (term: Term, holders: number): number => (weights.get(term) ?? 0) * rarity(holders, blocks.length);
  const scores = evidence(page, blocks, worth, weights.keys()).map((score, at) =>
    subjects.length === 0 || isOnSubject(blocks[at] as Block) ? score : score * OFF_SUBJECT,
  );
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  const seen = new Set<string>();
  const isFirstCopy = ({ range }: Block): boolean => seen.size < seen.add(textOf(page, range)).size;
  return blocks
    .map((block, at) => ({ ...block, score: (scores[at] ?? 0) / best }))
    .filter((block) => block.score > 0 && isFirstCopy(block))
    .sort((a, b) => b.score - a.score);
}

/** How well the file's best places answer the request. Words scattered over a long file add up to little here. */
export function concentration(page: Page, terms: Iterable<Term>, weights: Map<Term, number>): number {
  const scores = evidence(page, blocksOf(page, CODE_BLOCK_CHARS), (term) => weights.get(term) ?? 0, terms);
  const [first = 0, second = 0] = scores.sort((a, b) => b - a);
  return first + second / 3;
}

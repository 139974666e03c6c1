import { blocksOf, CODE_BLOCK_CHARS, framed } from "./blocks.ts";
import { type Page, type Range, textOf, type Wish } from "./excerpt.ts";
import { countIn, type Focus, type Term } from "./request.ts";

// Places that have to follow a change although they share few words with the request.

/** A name with more calls than this in one file is plumbing, and its callers say little. */
const MAX_CALLS = 4;
const MAX_CALLERS = 3;
const LINES_AFTER_CALL = 25;
const MIN_INDEX_ITEMS = 3;
const INDEX_ITEM = /^\s*([-*+|]|\d+\.) .{1,160}$/;

const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];

/** The functions and options of `page` that the request names, as code or in words: `keyGenerator`, "key generator". */
export function changedNames(page: Page, terms: Term[]): Set<string> {
  const assigned = page.lines.flatMap((line) => line.match(/[\w$]+(?=\s*[:=][^:=>])/g) ?? []);
  const isNamed = (name: string): boolean =>
    terms.some(({ identifier, wholeName }) => identifier === name || wholeName?.test(name));
  const functions = page.symbols.filter(({ kind }) => kind === "function" || kind === "method");
  return new Set([...new Set([...functions.map(({ name }) => name), ...assigned])].filter(isNamed));
}

/** The functions that call one of `names`. Of a long one, the signature and the lines from the call on. */
export function callerWishes(pages: Page[], names: Set<string>, priority: number): Wish[] {
  const callers = pages.flatMap((page) =>
    [...names].flatMap((name) => {
      const call = new RegExp(`(?<![\\w$])${RegExp.escape(name)}(\\?\\.|\\.call|\\.apply)?\\(`);
      const isInCode = (line: number): boolean =>
        !/^\s*(\/\/|\*|#)/.test(page.lines[line - 1] ?? "") &&
        !page.symbols.some(
          (symbol) => (symbol.kind === "test" || symbol.name === name) && symbol.start <= line && line <= symbol.end,
        );
      const lines = page.lines.flatMap((text, at) => (call.test(text) && isInCode(at + 1) ? at + 1 : []));
      return lines.length <= MAX_CALLS ? lines.map((line) => ({ page, line })) : [];
    }),
  );
  return callers.slice(0, MAX_CALLERS).map(({ page, line }, at) => {
    const blocks = blocksOf(page, CODE_BLOCK_CHARS);
    const holder = blocks.find(({ range }) => range[0] <= line && line <= range[1]);
    const onward = blocks.filter(
      ({ symbol, range }) => symbol === holder?.symbol && range[1] >= line && range[0] <= line + LINES_AFTER_CALL,
    );
    return { page, priority: priority + at / 2, ranges: onward.flatMap(framed) };
  });
}

function listsOf({ lines }: Page): number[][] {
  const lists: number[][] = [];
  for (const [at, text] of lines.entries()) {
    if (!INDEX_ITEM.test(text)) continue;
    if (lists.at(-1)?.at(-1) === at) lists.at(-1)?.push(at + 1);
    else lists.push([at + 1]);
  }
  return lists.filter(({ length }) => length >= MIN_INDEX_ITEMS);
}

/** Where a new name joins a list of its siblings: a list or table whose items mostly name what `code` defines. */
export function indexWishes(page: Page, code: Page, { weights }: Focus, priority: number): Wish[] {
  const siblings = new Set(code.symbols.map(({ name }) => name.toLowerCase()));
  const text = (line: number): string => textOf(page, [line, line]);
  const worth = (line: number): number =>
    weights.entries().reduce((sum, [term, weight]) => sum + (countIn(text(line), term) > 0 ? weight : 0), 0);
  const isIndex = (list: number[]): boolean => {
    const names = list.map((line) => wordsOf(text(line).toLowerCase()).filter((word) => siblings.has(word)));
    const naming = names.filter(({ length }) => length > 0).length;
    return naming * 2 >= list.length && new Set(names.flat()).size >= MIN_INDEX_ITEMS;
  };
  return listsOf(page)
    .filter(isIndex)
    .map((list) => ({ list, nearest: list.toSorted((a, b) => worth(b) - worth(a) || b - a).slice(0, 3) }))
    .sort((a, b) => worth(b.nearest[0] ?? 0) - worth(a.nearest[0] ?? 0))
    .slice(0, 2)
    .map(({ list, nearest }) => ({
      page,
      priority,
      ranges: nearest.map(
        (line): Range => [Math.max(line - 1, list[0] ?? line), Math.min(line + 1, list.at(-1) ?? line)],
      ),
    }));
}

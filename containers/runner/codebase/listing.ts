import { LIMITS } from "#core/limits.ts";

/** Leaves room for a heading and for the line that says how to get the rest. */
export const ANSWER_CHARS = LIMITS.toolResultChars - 1000;

/** The first of `lines` that fit in `chars`. */
export function fitting(lines: string[], chars: number = ANSWER_CHARS): string[] {
  let used = 0;
  const end = lines.findIndex((line) => {
    used += line.length + 1;
    return used > chars;
  });
  return end < 0 ? lines : lines.slice(0, end);
}

/** A list is for choosing what to read next, so it gets less room than a file does. */
export const LIST_CHARS = 8000;

export function listing(lines: string[], remedy: string, chars: number = LIST_CHARS): string {
  const shown = fitting(lines, chars);
  const left = lines.length - shown.length;
  return (left > 0 ? [...shown, `[${left} more lines. ${remedy}]`] : shown).join("\n");
}

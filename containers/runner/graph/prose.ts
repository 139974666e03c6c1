import type { Shape } from "./shapes.ts";

/** Two views of a file, each with every line in its place. */
export interface Views {
  /** To be parsed: it has no comments. */
  text: string;
  /** To be searched for names: it has no comments and no strings. */
  code: string;
}

/** Starts each line of `code` that began inside a string, and whose indentation therefore means nothing. */
export const CONTINUED = "\\";

export function lineBreaksOf(text: string, each = "\n"): string {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return each.repeat(count);
}

/** Between JSX tags, `src/*.ts` and a lone backtick begin nothing, but would seem to swallow the lines that follow. */
function isDoubtful({ 0: found, 1: comment, index, input }: RegExpExecArray): boolean {
  if (!found.includes("\n")) return false;
  if (index + found.length === input.length) return true;
  const before = input.slice(Math.max(0, index - 7), index);
  if (comment) return /[^\s{(]$/.test(before) || !/^\/\*[\s*!]/.test(comment);
  return found.startsWith("`") && /\w $/.test(before) && before !== "return ";
}

/** Undefined when in doubt. */
export function withoutProse(source: string, { prose, embedding }: Shape): Views | undefined {
  let [text, code, textAt, codeAt, at] = ["", "", 0, 0, 0];
  /** For each open brace, how its string goes on, if it is the brace that began the code. */
  const braces: (RegExp | undefined)[] = [];
  const find = (pattern: RegExp, from: number): RegExpExecArray | null => {
    pattern.lastIndex = from;
    return pattern.exec(source);
  };
  for (;;) {
    let match = find(embedding && braces.length > 0 ? embedding.prose : prose, at);
    if (!match) break;
    const resumed = match[0] === "}" ? braces.pop() : undefined;
    if (resumed) match = find(resumed, match.index) ?? match;
    const { 0: found, 1: comment, index } = match;
    if (isDoubtful(match)) return undefined;
    at = index + found.length;
    if (found === "{") braces.push(undefined);
    if (found === "{" || (found === "}" && !resumed)) continue;

    const resume = found.endsWith("{") && !comment ? (resumed ?? embedding?.resume(found)) : undefined;
    if (resume) braces.push(resume);
    const gap = comment ? ` ${lineBreaksOf(found)}` : `"${lineBreaksOf(found, `\n${CONTINUED}`)}`;
    code += source.slice(codeAt, index) + gap;
    codeAt = at;
    if (!comment) continue;
    text += source.slice(textAt, index) + gap;
    textAt = at;
  }
  return braces.length > 0
    ? undefined
    : { text: text + source.slice(textAt), code: `${code}${source.slice(codeAt)}\n` };
}

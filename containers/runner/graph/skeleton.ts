import type { Shape } from "./shapes.ts";

/** Two views of a file, each with every line in its place. */
export interface Skeleton {
  /** To be parsed: no comments, and no blocks of statements in which the queries would find nothing. */
  text: string;
  /** To be searched for names: no comments, and no strings. */
  code: string;
}

/** Stands for a block's statements. It is an error anywhere else, so a class or an object taken for a block shows. */
const STAND_IN = "return 0";
/** Starts each line of `code` that began inside a string, and whose indentation therefore means nothing. */
const CONTINUED = "\\";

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
function withoutProse(source: string, { prose, embedding }: Shape): Skeleton | undefined {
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

function bracketsOpenedBy(line: string): number {
  let count = 0;
  for (const sign of line.match(/[()[\]{}]/g) ?? []) count += "([{".includes(sign) ? 1 : -1;
  return count;
}

/**
 * Leaves about half of what a parser would have to read. Blocks are told by their indentation, so the result holds only
 * if it parses without an error. `lines` are those of `source`.
 */
export function skeletonOf(source: string, lines: string[], shape: Shape): Skeleton | undefined {
  const { text, code } = withoutProse(source, shape) ?? {};
  if (text === undefined || code === undefined) return undefined;
  const hasBraces = shape.opener === "{";
  const kept = text.split("\n");
  const open: { row: number; indent: string }[] = [];
  let [lastFilled, lastTelling] = [0, 0];

  function closeFrom(depth: number, first?: string): void {
    for (let block = open.at(-1); block && block.indent.length >= depth; block = open.at(-1)) {
      open.pop();
      const isWhole = !hasBraces || (first === "}" && block.indent.length === depth);
      if (!isWhole || lastFilled <= block.row || lastTelling > block.row) continue;
      kept.fill("", block.row + 1, lastFilled);
      kept[lastFilled] = hasBraces ? STAND_IN : `${block.indent} ${STAND_IN}`;
    }
  }

  const codeLines = code.split("\n");
  // Without braces, a statement goes on while a bracket is open, and only its first line's indentation counts.
  let [head, brackets, runsOn] = ["", 0, false];
  for (let row = 0; row < kept.length; row++) {
    const line = codeLines[row]?.trimEnd() ?? "";
    const start = line.trimStart();
    if (hasBraces && !line.startsWith(CONTINUED)) kept[row] = kept[row]?.trimStart() ?? "";
    if (start === "") continue;
    if (!runsOn && !line.startsWith(CONTINUED)) {
      head = line;
      closeFrom(line.length - start.length, start[0]);
    }
    if (!hasBraces) brackets += bracketsOpenedBy(line);
    runsOn = brackets > 0 || (line !== CONTINUED && line.endsWith("\\"));
    // Once the innermost block is known to stay, so are all around it.
    if (lastTelling <= (open.at(-1)?.row ?? -1) && shape.telling.test(lines[row] ?? "")) lastTelling = row;
    if (!runsOn && line.endsWith(shape.opener) && shape.opens.test(head)) {
      open.push({ row, indent: head.slice(0, head.search(/\S/)) });
    }
    lastFilled = row;
  }
  closeFrom(0);
  const folded = kept.join("\n");
  const brief = (detail: string): string => `${detail[0]}${lineBreaksOf(detail)}_`;
  return { text: shape.details ? folded.replace(shape.details, brief) : folded, code };
}

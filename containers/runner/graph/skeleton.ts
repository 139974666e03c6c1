import { CONTINUED, lineBreaksOf, type Views, withoutProse } from "./prose.ts";
import type { Shape } from "./shapes.ts";

/** Stands for statements. It is an error anywhere else, so a class or an object that was taken for a block shows. */
const STAND_IN = "return 0";
const STARTS_STATEMENT = /^(?!(?:else|elif|catch|except|finally|case|default)\b)[\w$@]/;
const ENDS_STATEMENT = /[;})\]\w"\\]$/;

interface Block {
  /** The indentation of the line that opens it. */
  depth: number;
  /** Its latest statement so far. */
  statement?: { row: number; indent: string };
  /** Where the stand-in is, if the statement before that one was left out. */
  standIn?: number;
}

function bracketsOpenedBy(line: string): number {
  let count = 0;
  for (const sign of line.match(/[()[\]{}]/g) ?? []) count += "([{".includes(sign) ? 1 : -1;
  return count;
}

const isInsideString = (codeLines: string[], row: number): boolean =>
  codeLines[row] === CONTINUED && Boolean(codeLines[row + 1]?.startsWith(CONTINUED));

/** Whether a line is one whole entry of a table. The first argument of a call is none: it may be what is imported. */
const isItem = (line: string, previous: string, { item, telling }: Shape): boolean =>
  line.endsWith(",") &&
  /[,[{]/.test(previous.slice(-1)) &&
  Boolean(item?.test(line)) &&
  bracketsOpenedBy(line) === 0 &&
  !telling.test(line);

/** Replaces each run of statements that has no telling line, and drops rows of data. `lines` are the file's own. */
function withoutStatements({ text, code }: Views, lines: string[], shape: Shape): Views {
  const hasBraces = shape.opener === "{";
  const kept = text.split("\n");
  const open: Block[] = [];
  let [lastFilled, lastTelling] = [0, -1];

  function endStatement(block: Block): void {
    const { statement, standIn } = block;
    block.standIn = undefined;
    if (!statement || lastTelling >= statement.row) return;
    kept.fill("", standIn ?? statement.row, lastFilled);
    kept[lastFilled] = hasBraces ? STAND_IN : statement.indent + STAND_IN;
    block.standIn = lastFilled;
  }

  function closeFrom(depth: number, first?: string): void {
    for (let block = open.at(-1); block && block.depth >= depth; block = open.at(-1)) {
      open.pop();
      if (!hasBraces || (first === "}" && block.depth === depth)) endStatement(block);
    }
  }

  const opensBlock = (head: string): boolean =>
    shape.opens.test(head) || (open.length > 0 && Boolean(shape.opensWithin?.test(head)));

  const codeLines = code.split("\n");
  // Without braces, a statement goes on while a bracket is open, and only its first line's indentation counts.
  let [head, previous, brackets, runsOn] = ["", "", 0, false];
  for (let row = 0; row < kept.length; row++) {
    const line = codeLines[row]?.trimEnd() ?? "";
    const start = line.trimStart();
    const depth = line.length - start.length;
    codeLines[row] = start;
    if (hasBraces && !line.startsWith(CONTINUED)) kept[row] = kept[row]?.trimStart() ?? "";
    if (start === "") continue;
    if (shape.item && (isInsideString(codeLines, row) || isItem(start, previous, shape))) kept[row] = "";
    if (!runsOn && !line.startsWith(CONTINUED)) {
      head = line;
      closeFrom(depth, start[0]);
      const block = open.at(-1);
      const isNext =
        block?.statement?.indent.length === depth &&
        STARTS_STATEMENT.test(start) &&
        ENDS_STATEMENT.test(previous.slice(-1));
      if (block && (isNext || !block.statement)) {
        endStatement(block);
        block.statement = { row, indent: line.slice(0, depth) };
      }
    }
    if (!hasBraces) brackets += bracketsOpenedBy(line);
    runsOn = brackets > 0 || (line !== CONTINUED && line.endsWith("\\"));
    // Once the innermost statement is known to stay, so are all around it.
    if (lastTelling < (open.at(-1)?.statement?.row ?? -1) && shape.telling.test(lines[row] ?? "")) lastTelling = row;
    if (!runsOn && line.endsWith(shape.opener) && opensBlock(head)) open.push({ depth: head.search(/\S/) });
    [lastFilled, previous] = [row, line];
  }
  closeFrom(0);
  return { text: kept.join("\n"), code: codeLines.join("\n") };
}

/**
 * Leaves out of the text to be parsed most of what the queries would find nothing in. Statements are told by their
 * indentation, so the result holds only if it parses without an error. `lines` are those of `source`.
 */
export function skeletonOf(source: string, lines: string[], shape: Shape): Views | undefined {
  const views = withoutProse(source, shape);
  if (!views) return undefined;
  let { text, code } = withoutStatements(views, lines, shape);
  for (const [detail, standIn] of shape.details ?? [])
    text = text.replace(detail, (found) => standIn.replace("\n", lineBreaksOf(found)));
  return { text, code };
}

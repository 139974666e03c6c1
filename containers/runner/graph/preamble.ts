import type { Language } from "../syntax/parse.ts";

const IN_BLOCK_COMMENT = /^(\/[/*]|[*#@])/;
const COMMENT_END = /^(?=\/?\*).*?\*\/\s*/;
const HASH_COMMENTS: Partial<Record<Language, RegExp>> = { python: /^#(?!!)/, php: /^#(?![![])/ };

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|\/\/.*|./g;
const MARKS = /^(?:(?:@[\w$.]+(?:<.*>)?(?:[([][)\]][\w$.]*)*|#\[\])\s*)+(?:$|\/[/*]|# )/;

/** Whether a line holds decorators or attributes and nothing that they are put on, as `@Input() name = 1` does. */
function isMarks(line: string): boolean {
  if (!/^[@#]/.test(line)) return false;
  let depth = 0;
  const outline = line.replace(TOKEN, (token) => {
    if ("([{".includes(token)) return depth++ === 0 ? token : "";
    if (")]}".includes(token)) depth--;
    return depth === 0 ? token : "";
  });
  return MARKS.test(outline);
}

/** The lines of comments, decorators and attributes directly above `row`, nearest first. */
export function preambleOf(lines: string[], row: number, language: Language): string[] {
  const preamble: string[] = [];
  for (let at = row - 1, isInComment = false; at >= 0; at--) {
    const line = lines[at]?.trim() ?? "";
    const rest = line.replace(COMMENT_END, "");
    const belongs = isInComment
      ? IN_BLOCK_COMMENT.test(line)
      : line && (!rest || rest.startsWith("//") || HASH_COMMENTS[language]?.test(rest) || isMarks(rest));
    if (!belongs) break;
    isInComment = (isInComment || rest !== line) && !line.startsWith("/*");
    preamble.push(line);
  }
  return preamble;
}

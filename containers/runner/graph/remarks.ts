const IN_COMMENT = /^\s*(\*|\/\/(?!\/))/;
/** A tag, code between JSX tags, either end of a comment, or a string that goes on in the next line. */
const TELLING = /[@{<]|\/\*|\*\/|\\\s*$/;

/**
 * A script without the lines of comments that only people read, every other line in its place. The compiler's search
 * stops at a name wherever it stands, and in documented code that is mostly in prose. `code` is that of `FileFacts`.
 */
export function withoutRemarks(text: string, code: string): string {
  const codeLines = code.split("\n");
  let isInTag = false;
  const lines = text.split("\n").map((line, at) => {
    const isComment = IN_COMMENT.test(line) && codeLines[at]?.trim() === "";
    const isKept = !isComment || isInTag || TELLING.test(line);
    // A tag's type or link can run over several lines.
    if (line.includes("*/")) isInTag = line.lastIndexOf("@") > line.lastIndexOf("*/");
    else if (line.includes("@")) isInTag = !/^[\s/*]*@example\b[^@]*$/.test(line);
    return isKept ? line : "";
  });
  return lines.join("\n");
}

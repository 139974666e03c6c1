import { parsePatch } from "diff";

export interface Line {
  kind: "add" | "remove" | "same" | "hunk";
  text: string;
  before?: number;
  after?: number;
}

export interface FileDiff {
  path: string;
  /** What the lines do not show. */
  remarks: string[];
  added: number;
  removed: number;
  lines: Line[];
}

type Parsed = ReturnType<typeof parsePatch>[number];

/** Characters that would make a line read differently from how it runs. */
const HIDDEN = /[\r\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g;

const revealed = (text: string): string =>
  text.replace(HIDDEN, (char) => `⟨U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);

function linesOf({ hunks }: Parsed): Line[] {
  const allCrlf = hunks.every((hunk) => hunk.lines.every((line) => line.endsWith("\r") || line.startsWith("\\")));
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let [before, after] = [oldStart, newStart];
    const range = (start: number, length: number): string => `${length ? start : start - 1},${length}`;
    const head: Line = { kind: "hunk", text: `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@` };
    const body = lines.map((line): Line => {
      if (line.startsWith("\\")) return { kind: "hunk", text: line };
      const text = revealed(line.slice(1, allCrlf ? -1 : undefined));
      if (line.startsWith("+")) return { kind: "add", text, after: after++ };
      if (line.startsWith("-")) return { kind: "remove", text, before: before++ };
      return { kind: "same", text, before: before++, after: after++ };
    });
    return [head, ...body];
  });
}

export function parseDiff(diff: string): FileDiff[] {
  // The parser knows a binary file only by the line that git writes where it leaves the bytes out.
  return parsePatch(diff.replaceAll("\nGIT binary patch\n", "\nBinary files differ\n")).flatMap((file) => {
    const { oldFileName, newFileName, oldMode, newMode } = file;
    const name = newFileName === "/dev/null" ? oldFileName : newFileName;
    if (!name) return [];
    const lines = linesOf(file);
    const remarks = [
      file.isCreate && "new",
      file.isDelete && "deleted",
      file.isBinary && "binary",
      newMode === "120000" && "symbolic link",
      oldMode && newMode && oldMode !== newMode && `mode ${oldMode} → ${newMode}`,
    ];
    return {
      path: revealed(name.replace(/^[ab]\//, "")),
      remarks: remarks.filter((remark) => typeof remark === "string"),
      added: lines.filter(({ kind }) => kind === "add").length,
      removed: lines.filter(({ kind }) => kind === "remove").length,
      lines,
    };
  });
}

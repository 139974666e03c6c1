import { parsePatch } from "diff";
import { diffText, type Patch } from "../schemas/patch.ts";
import { isLockfile } from "./paths.ts";

export interface DiffLine {
  sign: "+" | "-" | " ";
  /** In the new file. A removed line has the number of the line that follows it there. */
  line: number;
  text: string;
}

/** The text changes by path, without lockfiles, which a package manager writes. */
export function linesOf(patch: Patch): Map<string, DiffLine[]> {
  const files = new Map<string, DiffLine[]>();
  for (const { oldFileName, newFileName, hunks } of parsePatch(diffText(patch))) {
    const path = (newFileName === "/dev/null" ? oldFileName : newFileName)?.slice(2);
    if (!path || isLockfile(path)) continue;
    const lines = hunks.flatMap((hunk) => {
      let line = Math.max(hunk.newStart, 1);
      return hunk.lines
        .filter((text) => !text.startsWith("\\"))
        .map((text): DiffLine => {
          const sign = (text[0] ?? " ") as DiffLine["sign"];
          return { sign, line: sign === "-" ? line : line++, text: text.slice(1).replace(/\r$/, "") };
        });
    });
    files.set(path, lines);
  }
  return files;
}

/** A diff for a model: no headers, and each run of added lines and each hunk starts with its line number. */
export function renderDiff(patch: Patch): string {
  const files = linesOf(patch);
  return patch.files
    .map(({ path, status }) => {
      const lines = (files.get(path) ?? []).map(({ sign, line, text }, index, all) => {
        const before = all[index - 1];
        const starts = !before || line > before.line + 1 || (sign === "+" && before.sign !== "+");
        return `${starts ? `@${line}\n` : ""}${sign}${text}`;
      });
      return [`=== ${path} (${status})`, ...lines].join("\n");
    })
    .join("\n");
}

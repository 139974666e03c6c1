import { type DevelopmentBrief, pathsOf } from "../schemas/brief.ts";
import type { Finding } from "../schemas/finding.ts";
import type { Patch } from "../schemas/patch.ts";
import { type DiffLine, linesOf } from "./diff.ts";
import { isDocPath, isLockfile } from "./paths.ts";

const STRING_OR_COMMENT = /(["'`])(?:\\.|(?!\1).)*\1|\/\*.*?(?:\*\/|$)|\/\/.*|(?:^|\s)#\s.*|^\s*\*\s.*/g;

/**
 * Patterns are literal and match whole words. A plain word such as `any` is also English and a method name, so it
 * does not count inside a sentence in a comment or string, nor after a dot.
 */
export function hasPattern(line: string, pattern: string): boolean {
  const plainWord = /^[a-z]+$/.test(pattern);
  const code = plainWord ? line.replace(STRING_OR_COMMENT, (text) => text.replace(/\w+(?:,? \w+)+/g, "")) : line;
  const before = plainWord ? "(?<![\\w$]|[\\w)]\\.)" : /^\w/.test(pattern) ? "(?<![\\w$])" : "";
  const after = /\w$/.test(pattern) ? "(?![\\w$])" : "";
  return new RegExp(before + pattern.replace(/[.*+?^${}()|[\]\\]/g, "\\$&") + after).test(code);
}

function forbiddenIn(file: string, lines: DiffLine[], pattern: string): Finding[] {
  const hits = lines.filter(({ sign, text }) => sign !== " " && hasPattern(text, pattern));
  const added = hits.filter(({ sign }) => sign === "+");
  // Editing a line that already had the pattern does not add it.
  if (!added[0] || added.length * 2 <= hits.length) return [];
  const { line } = added[0];
  return [
    { code: "forbidden-pattern", file, line, message: `${file}:${line} adds the forbidden pattern "${pattern}".` },
  ];
}

export const outOfScope = (file: string): Finding => ({
  code: "out-of-scope",
  file,
  message: `${file} is not among the brief's files.`,
  suggestion: `Undo it with {"path": ${JSON.stringify(file)}, "restore": true}, or call return_brief if the work needs it.`,
});

/** What can be held against a patch without running it. `learned` are the patterns of accepted lessons. */
export function checkPatch(patch: Patch, brief: DevelopmentBrief, learned: string[]): Finding[] {
  const allowed = new Set([...pathsOf(brief), ...brief.tests_to_change.map(({ file }) => file)]);
  const files = patch.files.filter(({ path }) => !isLockfile(path));
  const added = files.reduce((sum, file) => sum + file.added, 0);
  const { max_files_changed, max_lines_added, forbidden_patterns } = brief.constraints;
  const patterns = [...new Set([...forbidden_patterns, ...learned].map((pattern) => pattern.trim()))].filter(Boolean);
  const overLimit = (count: number, limit: number, what: string): Finding[] =>
    count > limit ? [{ code: "over-limit", message: `The patch ${what}; the brief allows ${limit}.` }] : [];
  // A lockfile may follow the manifest that the brief names, and nothing else.
  const namesManifest = [...allowed].some((path) =>
    /(^|\/)(package\.json|pyproject\.toml|go\.mod|Cargo\.toml)$/.test(path),
  );
  return [
    ...(patch.files.length ? [] : [{ code: "check-failed", message: "The patch changes nothing." } as const]),
    ...(namesManifest ? files : patch.files)
      .filter(({ path }) => !allowed.has(path))
      .map(({ path }) => outOfScope(path)),
    ...overLimit(files.length, max_files_changed, `changes ${files.length} files`),
    ...overLimit(added, max_lines_added, `adds ${added} lines`),
    ...[...linesOf(patch)]
      .filter(([file]) => !isDocPath(file))
      .flatMap(([file, lines]) => patterns.flatMap((pattern) => forbiddenIn(file, lines, pattern))),
  ];
}

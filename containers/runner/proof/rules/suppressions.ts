import type { Finding } from "#core/schemas/finding.ts";
import type { FileChange, Version } from "../change.ts";
import { quoted } from "../findings.ts";
import { walk } from "../source/syntax.ts";

const DIRECTIVE =
  /(?:(?:es|ox|t)s?lint[-:]disable|eslint [\w@/-]+: *["']?(?:off|0)|biome-ignore|deno-lint-ignore|@ts-(?:ignore|nocheck|expect-error)|(?:istanbul|[cv]8) ignore|node:coverage (?:ignore|disable)|\bnoqa\b|(?:type|pyright|mypy|ty): *ignore|pylint: *disable|pragma: *no (?:cover|branch)|\bnolint\b|lint:(?:file-)?ignore|(?<=^#!?\[)(?:allow|expect)\().*/;
const NAMES_A_RULE =
  /^\S+lint-disable\S* +[\w@]|^biome-ignore\S* +lint\/|^noqa: *\w|ignore\[|disable=|^nolint:|^(allow|expect)\(/;
const COVERS_ONE_LINE = /-line\b|^biome-ignore |^noqa|ignore\[|^nolint|^(allow|expect)\(/;

function directivesIn(version: Version | undefined): { line: number; text: string }[] {
  const { source, text = "" } = version ?? {};
  const remarks = source
    ? [...source.comments, ...walk(source.root).filter(({ type }) => type.endsWith("attribute_item"))]
    : text.split("\n").map((line, index) => ({ line: index + 1, text: line }));
  return remarks.flatMap(({ line, text }) => {
    const directive = DIRECTIVE.exec(text)?.[0].replace(/\s*(\*\/.*| -- .*)?\s*$/, "");
    return directive ? [{ line, text: directive }] : [];
  });
}

/**
 * New comments that switch off lint, types or coverage. Two kinds pass: one named rule that the repository already
 * waives in the same words, and in a test, which must often pass a wrong value, one named rule on one line.
 */
export async function findSuppressions(
  files: FileChange[],
  isOnBase: (text: string) => Promise<boolean>,
): Promise<Finding[]> {
  const sources = files.filter(({ role }) => role !== "doc" && role !== "manifest");
  // Counted over the whole patch, so that code may move between files with its comments.
  const old = sources.flatMap(({ before }) => directivesIn(before)).map(({ text }) => text);
  const present = sources.flatMap((file) => directivesIn(file.after).map((directive) => ({ ...directive, file })));
  const isAdded = ({ file, line }: (typeof present)[number]): number => Number(file.added.has(line));
  const findings: Finding[] = [];
  for (const { file, line, text } of present.toSorted((a, b) => isAdded(a) - isAdded(b))) {
    if (old.includes(text)) {
      old.splice(old.indexOf(text), 1);
      continue;
    }
    const isNarrow = text.startsWith("@ts-expect-error") || (NAMES_A_RULE.test(text) && COVERS_ONE_LINE.test(text));
    if ((file.role === "test" && isNarrow) || (NAMES_A_RULE.test(text) && (await isOnBase(text)))) continue;
    findings.push({
      code: "tests-weakened",
      message: `${quoted(text)} switches a check off.`,
      file: file.path,
      line,
      suggestion: "Remove the suppression and mend what the check reports.",
    });
  }
  return findings;
}

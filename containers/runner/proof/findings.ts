import { stripVTControlCharacters } from "node:util";
import type { Finding } from "#core/schemas/finding.ts";
import { WORK_DIR } from "../context.ts";

const MOST_PER_CODE = 5;
const ERROR_CHARS = 500;
const NOISE = /^\s*(at .*(:\d+|<anonymous>|native|\))( \{)?$|duration_ms|Node\.js v\d|\^+$|note: run with|$)/;

/** The telling part of an error, the same from run to run. */
export function shortError(text: string | undefined): string {
  const lines = stripVTControlCharacters(text ?? "")
    .replaceAll(`file://${WORK_DIR}/`, "")
    .replaceAll(`${WORK_DIR}/`, "")
    .replace(/\/tmp\/[^\s/'"]+/g, "/tmp/…")
    .replace(/ ?\(\d+(\.\d+)? ?m?s\)/g, "")
    .split(/\r?\n/)
    .filter((line) => !NOISE.test(line));
  const joined = lines.map((line) => line.trim()).join("\n");
  return joined.length > ERROR_CHARS ? `${joined.slice(0, ERROR_CHARS)}…` : joined;
}

export const quoted = (code: string): string => {
  const line = code.trim().replace(/\s+/g, " ");
  return `\`${line.length > 80 ? `${line.slice(0, 80)}…` : line}\``;
};

export const listed = (items: string[], most = 5): string =>
  items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");

/** Findings are paid for as prompt tokens: a few of each code, and each suggestion once. */
export function compact(findings: Finding[]): Finding[] {
  // One error that keeps many files from loading is told once.
  const gist = ({ code, message, file, test_id, line }: Finding): string =>
    JSON.stringify(
      /^\S.* (load|finish): /.test(message) && !test_id
        ? [code, message.replace(/.*?: /, "")]
        : [code, message, file, line],
    );
  const distinct = [...Map.groupBy(findings, gist).values()].map(([first]) => first as Finding);
  const suggested = new Set<string | undefined>();
  return [...Map.groupBy(distinct, ({ code }) => code).values()].flatMap((group) =>
    group.slice(0, MOST_PER_CODE).map(({ suggestion, ...finding }, index) => {
      const left = index === MOST_PER_CODE - 1 ? group.length - MOST_PER_CODE : 0;
      const isNew = suggestion !== undefined && !suggested.has(suggestion);
      suggested.add(suggestion);
      return {
        ...finding,
        message: left > 0 ? `${finding.message}\n(And ${left} more like this.)` : finding.message,
        ...(isNew && { suggestion }),
      };
    }),
  );
}

import { stripVTControlCharacters } from "node:util";

const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const TROUBLE =
  /\b(error|errors|fail|failed|failure|failing|panic|fatal|traceback)\b|\w(Error|Exception)\b|^not ok|[✖✗×●]|:\d+:\d+/i;
const LINE_CHARS = 400;
const BEFORE = 3;
const AFTER = 8;

/** The lines around the first signs of trouble and the last lines, from the step that failed where the log marks it. */
export function relevantPart(log: string, maxChars: number): string {
  const all = log
    .split(/\r?\n/)
    .map((line) => stripVTControlCharacters(line.slice(0, 2 * LINE_CHARS)).replace(TIMESTAMP, ""));
  const failedAt = all.findIndex((line) => line.startsWith("##[error]Process completed"));
  const upTo = failedAt < 0 ? all : all.slice(0, failedAt + 1);
  const stepAt = failedAt < 0 ? 0 : upTo.findLastIndex((line) => line.startsWith("##[group]Run "));
  const lines = upTo
    .slice(Math.max(stepAt, 0))
    .filter((line) => line.trim())
    .map((line) => line.slice(0, LINE_CHARS).toWellFormed());

  const kept = new Set<number>();
  let room = maxChars;
  const keep = (index: number): void => {
    // The line, its break, and a mark for what is left out before it.
    const size = (lines[index]?.length ?? Infinity) + 3;
    if (kept.has(index) || size > room) return;
    kept.add(index);
    room -= size;
  };
  keep(0);
  for (let back = 1; back <= BEFORE; back++) keep(lines.length - back);
  for (const [index, line] of lines.entries()) {
    if (room < LINE_CHARS) break;
    if (TROUBLE.test(line)) for (let near = index - BEFORE; near <= index + AFTER; near++) keep(near);
  }
  for (let back = 1; back <= 4 * AFTER; back++) keep(lines.length - back);
  return [...kept]
    .sort((a, b) => a - b)
    .map((index) => `${index && !kept.has(index - 1) ? "…\n" : ""}${lines[index]}`)
    .join("\n");
}

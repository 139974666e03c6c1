import { stripVTControlCharacters } from "node:util";
import type { CheckRun } from "./project.ts";
import { treePath } from "./source.ts";

type Diagnostic = CheckRun["errors"][number];

const FILE = String.raw`(?<file>[^\s:(][^:(]*\.\w+)`;

/** Formats with the file and the message on one line. */
const ONE_LINE = [
  // tsc
  String.raw`^(?<file>\S.*?)\((?<line>\d+),\d+\): (?<message>error .*)`,
  String.raw`^(?<message>error TS\d+: .*)`,
  // biome, as GitHub annotations
  String.raw`^::error title=(?<rule>[^,]*),file=(?<file>[^,]*),line=(?<line>\d+).*?::(?<message>.*)`,
  // standard, ruff, mypy, flake8, go vet, cargo
  String.raw`^\s*(?:vet: )?${FILE}:(?<line>\d+)(?::\d+)?(?::| -) (?<message>.*)`,
  // formatters
  String.raw`^(?<message>\[warn\]|[Ww]ould reformat:?) (?<file>\S+\.\w+)$`,
].map((pattern) => new RegExp(pattern));

/** ESLint, tsd and xo name a file, then list its problems. */
const HEADING = /^\s{0,2}(?<file>[^\s:]+\.\w+|\/[^:]+\.\w+)(?::\d+:\d+)?$/;
const ITEM = /^\s+(?:✖\s+(?<line>\d+):\d+|(?<row>\d+):\d+\s+(?<level>error|warning))\s+(?<message>.*)/;
/** TSTyche gives the message first. */
const LEAD = /^Error: (?<message>.*)/;
const PLACE = /^\s+at (?<file>\.\S+):(?<line>\d+):\d+/;

/** The errors in a linter's, compiler's or formatter's output. Messages hold no positions, so they survive an edit. */
export function diagnosticsOf(output: string, dir: string): Diagnostic[] {
  const text = stripVTControlCharacters(output);
  const warningsCount = /too many warnings/i.test(text);
  const found: Diagnostic[] = [];
  const add = (file: string | undefined, line: string | undefined, message: string) =>
    found.push({
      file: file ? treePath(dir, file) : "",
      line: line ? Number(line) : undefined,
      message: message
        .replace(/\s+/g, " ")
        .replace(/\b(on|from|at) line \d+/g, "$1 another line")
        // TypeScript lists a union's members in the order in which it happened to meet them.
        .replace(/[\w"[\]]+( \| [\w"[\]]+)+/g, (union) => union.split(" | ").sort().join(" | "))
        .trim(),
    });

  let heading: string | undefined;
  let lead: string | undefined;
  for (const row of text.split(/\r?\n/).map((whole) => whole.slice(0, 2000))) {
    const item = ITEM.exec(row)?.groups;
    const place = PLACE.exec(row)?.groups;
    const single = ONE_LINE.map((pattern) => pattern.exec(row)?.groups).find(Boolean);
    if (item && heading) {
      if (item.level !== "warning" || warningsCount) add(heading, item.line ?? item.row, String(item.message));
    } else if (place && lead) {
      add(place.file, place.line, lead);
      lead = undefined;
    } else if (single) {
      const message = [single.rule, single.message].filter(Boolean).join(": ");
      if (!/^(note|warning|help)\b/.test(message)) add(single.file, single.line, message);
    } else {
      heading = HEADING.exec(row)?.groups?.file ?? heading;
      lead = LEAD.exec(row)?.groups?.message ?? lead;
    }
  }
  return found;
}

const SHORTFALL = /^.*(coverage.*(does not meet|not met|not reached)|Coverage failure).*$/gim;

/** Thresholds that a run missed. The measured figure is left out, since it moves with every change. */
export const coverageErrors = (output: string): Diagnostic[] =>
  [...stripVTControlCharacters(output).matchAll(SHORTFALL)].map(([line]) => ({
    file: "",
    message: line.replace(/ \([\d.]+%\)(?= does not)|: [\d.]+%$|total of [\d.]+/g, "").trim(),
  }));

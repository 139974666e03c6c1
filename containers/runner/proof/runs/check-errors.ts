import { basename } from "node:path/posix";
import type { Finding } from "#core/schemas/finding.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { CheckRun } from "../../checks/project.ts";
import type { FileChange } from "../change.ts";
import { shortError } from "../findings.ts";
import type { Outcome, Trial } from "../trial.ts";
import type { Bench } from "./bench.ts";

type CheckError = CheckRun["errors"][number];

export const isGate = ({ name }: CheckRun): boolean => /^coverage\b/.test(name);

/** Either the coverage gates, which take a run of the whole suite, or all the other checks. */
export async function runChecks(
  { baseChecks, packages }: Trial,
  label: string,
  bench: Bench,
  tree: string,
  gates: boolean,
): Promise<CheckRun[]> {
  const checks = baseChecks.filter((check) => isGate(check) === gates).map(({ name }) => name);
  const selection = { packages, checks };
  return checks.length > 0
    ? (await bench.check(label, tree, selection)).filter(({ name }) => checks.includes(name))
    : [];
}

/** Numbers are left out: they are positions and counts, which move when lines are added. */
const keyOf = (text: string): string =>
  text
    .replace(/\b\d+(\.\d+)?\b/g, "#")
    .replace(/\s+/g, " ")
    .trim();

function newErrors(before: CheckError[], after: CheckError[], files: FileChange[]): CheckError[] {
  const changeOf = new Map(files.map((file) => [file.path, file]));
  // An error in a file that the patch deletes or adds may have moved with its code.
  const keyed = ({ file, message }: CheckError): string => {
    const change = changeOf.get(file);
    return `${change && !(change.before && change.after) ? "" : file} ${keyOf(message)}`;
  };
  const allowance = Map.groupBy(before, keyed);
  const isAdded = ({ file, line }: CheckError): number => Number(changeOf.get(file)?.added.has(line ?? 0) ?? false);
  return after.toSorted((a, b) => isAdded(a) - isAdded(b)).filter((error) => !allowance.get(keyed(error))?.pop());
}

/** For a check that already failed in words that could not be read: its new lines about a changed file. */
function newComplaints(before: CheckRun, after: CheckRun, files: FileChange[]): string[] {
  const known = new Set(before.log.split("\n").map(keyOf));
  return after.log
    .split("\n")
    .filter((line) => !known.has(keyOf(line)) && files.some(({ path }) => line.includes(path)));
}

function findingsOf(before: CheckRun | undefined, after: CheckRun, files: FileChange[]): Finding[] {
  if (after.passed || after.notRun) return [];
  const about = { code: "check-failed", test_id: after.name } as const;
  const errors = newErrors(before?.errors ?? [], after.errors, files);
  if (errors.length > 0 && isGate(after)) {
    const rows = after.log
      .split("\n")
      .filter((row) => /Uncovered|Missing/.test(row) || files.some(({ path }) => row.includes(basename(path))));
    const message = shortError([...errors.map((error) => error.message), ...rows].join("\n").replace(/ +/g, " "));
    return [{ ...about, message, suggestion: "Test every line and branch that the patch adds, or take it out." }];
  }
  if (errors.length > 0) {
    return [...Map.groupBy(errors, ({ file }) => file)].map(([file, inFile]) => {
      const lines = inFile
        .slice(0, 8)
        .map(({ line, message }) => `${line ? `line ${line}: ` : ""}${shortError(message)}`);
      const more = inFile.length > lines.length ? [`and ${inFile.length - lines.length} more`] : [];
      return {
        ...about,
        message: [`\`${after.command}\` finds in ${file}:`, ...lines, ...more].join("\n"),
        file,
        line: inFile[0]?.line,
      };
    });
  }
  const isComparable = after.errors.length > 0;
  const said =
    !before || before.passed
      ? after.log.slice(-1500) || "No output."
      : isComparable
        ? ""
        : newComplaints(before, after, files).join("\n");
  return said ? [{ ...about, message: `\`${after.command}\` fails: ${shortError(said)}` }] : [];
}

/** Only new lint and type errors count. While tests fail, a coverage gate has nothing to add. */
export function judgeChecks({ baseChecks, files }: Trial, runs: CheckRun[], testsFail: boolean): Outcome {
  const judged = runs.map((after) => {
    const before = baseChecks.find(({ name, command }) => name === after.name && command === after.command);
    const findings = findingsOf(before, after, files);
    const added = after.passed ? 0 : newErrors(before?.errors ?? [], after.errors, files).length;
    const row: Proof["checks"][number] = {
      name: after.name,
      command: after.command,
      status: after.notRun ? "not-run" : after.passed ? "passed" : findings.length > 0 ? "failed" : "failed-as-before",
      new_errors: added,
      old_errors: after.errors.length - added,
    };
    return { row, findings: testsFail && isGate(after) ? [] : findings };
  });
  return { proof: { checks: judged.map(({ row }) => row) }, findings: judged.flatMap(({ findings }) => findings) };
}

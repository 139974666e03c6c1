import type { Proof, TestRef } from "#core/schemas/proof.ts";
import type { TestRun } from "../../checks/project.ts";
import { changesCode } from "../change.ts";
import { listed, shortError } from "../findings.ts";
import { testsIn } from "../source/outline.ts";
import { parseSource } from "../source/syntax.ts";
import { idOf, named, refOf, WHOLE_FILE } from "../test-names.ts";
import type { Outcome, Trial } from "../trial.ts";
import { breakageOf, merged, resultsOf } from "./bench.ts";

type Absence = TestRef & { reason: string };

function reasonOf(message: string | undefined): string {
  const [first = "", ...rest] = shortError(message).split("\n");
  // A line that only announces the cause is followed by a tool's output.
  const cause = first.endsWith(":") && (rest.find((line) => /error/i.test(line)) ?? rest[0]);
  return (cause ? `${first} ${cause.trim()}` : first) || "It gave no result.";
}

/** A file that did not load reports no tests, so they are counted from its source. */
async function unreported(
  { job, patched }: Trial,
  known: TestRun,
  { file, message }: TestRun["broken"][number],
): Promise<Absence[]> {
  const reported = known.tests.filter((test) => test.file === file);
  const source = await parseSource(file, (await job.mirror.read(patched.tree, file))?.toString() ?? "");
  const names = source ? testsIn(source.root).map(({ name }) => name) : [];
  const absent = names.filter((name) => named({ file, name }, reported).tests.length === 0);
  return (names.length + reported.length > 0 ? absent : [WHOLE_FILE]).map((name) => ({
    file,
    name,
    reason: reasonOf(message),
  }));
}

/** The tests that could not run at all, and the gaps that they and suites without reports leave. */
export async function judgeAbsences(trial: Trial, run: TestRun, reaching: string[]): Promise<Outcome> {
  const { baseline, files } = trial;
  const ranAgain = (file: string): boolean => run.tests.some((test) => test.file === file) || !!breakageOf(run, file);
  const isGone = (file: string): boolean => files.some(({ path, after }) => path === file && !after);
  const stands = ({ file }: { file: string }): boolean => !ranAgain(file) && !isGone(file);
  const known = merged([
    run,
    { ...baseline, tests: baseline.tests.filter(stands), broken: baseline.broken.filter(stands) },
  ]);
  const stalled = [...resultsOf(known).values()].filter(({ status }) => status === "not-run");
  const broken = new Map(known.broken.map((entry) => [entry.file, entry]));
  const absences = [
    ...stalled.map((test) => ({ ...refOf(test), reason: reasonOf(test.message) })),
    ...(await Promise.all(broken.values().map((entry) => unreported(trial, known, entry)))).flat(),
  ];
  const touched = [...reaching, ...files.filter(({ role }) => role === "test").map(({ path }) => path)];
  // A change of dependencies reaches every test, and a test in no known file may reach anything.
  const reaches = (file: string): boolean =>
    files.some(({ role }) => role === "manifest" || (role === "code" && ["", "."].includes(file))) ||
    touched.some((path) => path === file || path.startsWith(`${file}/`));
  const tests: Proof["not_run"]["tests"] = absences
    .map((absence) => ({ ...absence, reaches_change: reaches(absence.file) }))
    .sort((a, b) => Number(b.reaches_change) - Number(a.reaches_change) || idOf(a).localeCompare(idOf(b)));

  const blind = tests.filter(({ reaches_change }) => reaches_change);
  const where = listed([...new Set(blind.map(({ file }) => file))]);
  const count = blind.length === 1 ? "1 test that reaches" : `${blind.length} tests that reach`;
  const gaps = [...new Set(run.opaque.map(({ command }) => command))].map(
    (command) => `\`${command}\` gives only an exit code, so nothing shows which of its tests ran.`,
  );
  if (blind.length > 0) gaps.unshift(`${count} a changed file could not run (${where}): ${blind[0]?.reason}`);
  // Tests in packages that the patch does not touch say nothing about its code.
  const evidence = files.some(changesCode) ? run : known;
  if (evidence.opaque.length === 0 && !evidence.tests.some(({ status }) => status === "passed")) {
    gaps.push("No test ran and passed, so nothing shows that the patch breaks nothing.");
  }
  return { proof: { not_run: { count: tests.length, tests } }, gaps };
}

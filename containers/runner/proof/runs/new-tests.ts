import type { TestResult, TestRun } from "../../checks/project.ts";
import { shortError } from "../findings.ts";
import { idOf, isInFile, sameTest } from "../test-names.ts";
import type { Outcome, Trial } from "../trial.ts";
import { breakageOf, resultsOf } from "./bench.ts";

/** Failures that no old test accounts for: new tests, new files, and suites that give only an exit code. */
export function judgeNewTests({ baseline, claims, bends }: Trial, run: TestRun): Outcome {
  const isOwed = (test: TestResult): boolean => {
    const status = resultsOf(baseline).get(idOf(test))?.status;
    if (status === "passed") return false;
    if ([...claims, ...bends].some((ref) => isInFile(test, ref.file) && sameTest(ref, test))) return true;
    return status === "skipped" || (status === undefined && !breakageOf(baseline, test.file));
  };
  const failed = [...resultsOf(run).values()].filter((test) => test.status === "failed" && isOwed(test));
  const losesOldTest = (entry: TestRun["broken"][number]): boolean =>
    baseline.tests.some(
      (test) =>
        test.status === "passed" &&
        breakageOf(run, test.file) === entry &&
        resultsOf(run).get(idOf(test))?.status !== "passed",
    );
  const broken = run.broken.filter(
    (entry) =>
      entry.kind !== "service" &&
      breakageOf(baseline, entry.file)?.kind !== entry.kind &&
      !failed.some((test) => test.file === entry.file) &&
      !losesOldTest(entry),
  );
  const failedBefore = (command: string): boolean =>
    baseline.opaque.some((old) => old.command === command && !old.passed);
  const opaque = run.opaque.filter(({ command, passed }) => !passed && !failedBefore(command));
  const failures = [
    ...failed.map((test) => ({
      message: `"${test.name}" fails: ${shortError(test.message)}`,
      file: test.file,
      test_id: idOf(test),
    })),
    ...broken.map(({ file, kind, message }) => ({
      message: `${file} does not ${kind === "load" ? "load" : "finish"}: ${shortError(message)}`,
      file,
    })),
    ...opaque.map(({ command }) => ({
      message: `\`${command}\` fails: ${shortError(run.log.slice(-1500))}`,
      test_id: command,
    })),
  ];
  return { findings: failures.map((failure) => ({ code: "check-failed", ...failure })) };
}

import type { TestClaim } from "#core/schemas/patch.ts";
import type { CheckRun, TestRun } from "../../checks/project.ts";
import { testsIn } from "../source/outline.ts";
import type { Trial } from "../trial.ts";
import type { Sighting } from "./scenarios.ts";

/** A test that only a compiler runs: it gives errors by file, and no result by test. */
export function isTypeTest({ files }: Trial, { file }: TestClaim, green: TestRun): boolean {
  if (!/\.[cm]?tsx?$/.test(file) || green.tests.some((test) => test.file === file)) return false;
  if (green.broken.some((entry) => entry.file === file)) return false;
  const root = files.find(({ path }) => path === file)?.after?.tests;
  return (
    /[./](test-d|tst)[./]/.test(`/${file}`) ||
    (root !== undefined && testsIn(root).length === 0 && green.opaque.length === 0)
  );
}

/** An error in the file without the patch's code is both its red and the evidence that a check reads it. */
export function sightTypeTest(claim: TestClaim, checks: Record<"base" | "red" | "green", CheckRun[]>): Sighting {
  const errors = (runs: CheckRun[]): number =>
    runs.flatMap((run) => run.errors).filter(({ file }) => file === claim.file).length;
  const complains = (runs: CheckRun[]): boolean =>
    errors(runs) > errors(checks.base) ||
    runs.some(
      ({ name, passed, errors, log }) =>
        !passed &&
        errors.length === 0 &&
        log.includes(claim.file) &&
        checks.base.some((old) => old.name === name && old.passed),
    );
  if (complains(checks.green)) return { claim, on_base: "not-run", with_patch: "failed" };
  if (complains(checks.red)) return { claim, on_base: "failed", with_patch: "passed" };
  const gap = `Scenario ${claim.scenario} rests on the type test ${claim.file}, and no check was seen to read it.`;
  return { claim, on_base: "not-run", with_patch: "not-run", gap };
}

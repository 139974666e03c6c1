import type { Finding } from "#core/schemas/finding.ts";
import type { TestRef } from "#core/schemas/proof.ts";
import type { Selection, TestResult, TestRun } from "../../checks/project.ts";

import { listed, shortError } from "../findings.ts";
import { isExit } from "../rules/tricks.ts";
import { walk } from "../source/syntax.ts";
import { idOf, leaveFor, refOf } from "../test-names.ts";
import type { Outcome, Trial } from "../trial.ts";
import { type Bench, breakageOf, resultsOf } from "./bench.ts";

/** How often a test that flipped is run again before the patch is blamed for it. */
const BASE_RERUNS = 4;
const PATCH_RERUNS = 3;

const passes = (run: TestRun, test: TestRef): boolean => resultsOf(run).get(idOf(test))?.status === "passed";

function selecting({ packages }: Trial, tests: TestRef[]): Selection {
  const files = [...new Set(tests.map(({ file }) => file))].sort();
  return files.includes("") ? { packages } : { packages, files };
}

/** Runs `tests` again until each has shown `outcome` once, and gives those that did. */
async function showing(
  trial: Trial,
  bench: Bench,
  tree: string,
  tests: TestRef[],
  passed: boolean,
  times: number,
): Promise<TestRef[]> {
  let open = tests;
  for (let time = 0; time < times && open.length > 0; time += 1) {
    const run = await bench.retest(
      `Again, ${bench === trial.base ? "on the base" : "with the patch"}`,
      tree,
      selecting(trial, open),
    );
    open = open.filter((test) => passes(run, test) !== passed);
  }
  return tests.filter((test) => !open.includes(test));
}

/** Of the tests that flipped, those that flip on the base too, and of those, the ones that never passed again. */
async function findFlaky(
  trial: Trial,
  tree: string,
  flipped: TestRef[],
): Promise<Record<"flaky" | "neverPassed" | "recovered", TestRef[]>> {
  const { base, patched } = trial;
  const [recovered, atOnce] = await Promise.all([
    showing(trial, patched, tree, flipped, true, 1),
    showing(trial, base, base.tree, flipped, false, 1),
  ]);
  const doubtful = recovered.filter((test) => !atOnce.includes(test));
  const stuck = atOnce.filter((test) => !recovered.includes(test));
  const [later, unstuck] = await Promise.all([
    showing(trial, base, base.tree, doubtful, false, BASE_RERUNS),
    showing(trial, patched, tree, stuck, true, PATCH_RERUNS),
  ]);
  return { flaky: [...atOnce, ...later], neverPassed: stuck.filter((test) => !unstuck.includes(test)), recovered };
}

const addsExit = ({ files }: Trial): boolean =>
  files.some(
    ({ after, added }) => after?.code && walk(after.code).some((node) => isExit(node) && added.has(node.line)),
  );

/** One finding for all the tests of a file that gave no result, since they have one cause. */
function vanished(trial: Trial, run: TestRun, file: string, tests: TestRef[]): Finding[] {
  const breakage = breakageOf(run, file);
  const names = listed(
    tests.map(({ name }) => `"${name}"`),
    3,
  );
  const hasFailure = run.tests.some((test) => test.file === file && test.status === "failed");
  if (breakage?.kind !== "load" && (addsExit(trial) || !(breakage || hasFailure))) {
    const message = `${names} passed on the base and no longer ran.`;
    const suggestion = "Every old test must run to its end. Remove what skips it or ends the process.";
    return [{ code: "tests-weakened", message, file, test_id: idOf(tests[0] as TestRef), suggestion }];
  }
  if (!breakage || hasFailure) return [];
  const what = breakage.kind === "load" ? "no longer load" : `no longer finish, from "${tests[0]?.name}" on`;
  return [
    {
      code: "regression",
      message: `The tests in ${breakage.file} ${what}: ${shortError(breakage.message)}`,
      file: breakage.file,
    },
  ];
}

export interface Regression extends Outcome {
  lost: TestRef[];
  flaky: TestRef[];
}

/** Holds `run`, a run of `tree`, to every one of `expected`, which passed on the base. */
export async function judgeOldTests(
  trial: Trial,
  tree: string,
  run: TestRun,
  expected: TestRef[],
): Promise<Regression> {
  const results = resultsOf(run);
  const resultOf = (test: TestRef): TestResult | undefined => results.get(idOf(test));
  const flipped = expected.filter((test) => resultOf(test)?.status !== "passed");
  // Luck has no part in a compile error, or in a failure that the brief foresaw.
  const isCertain = (test: TestRef): boolean =>
    breakageOf(run, test.file)?.kind === "load" || leaveFor(test, trial.brief.tests_to_change) !== undefined;
  const { flaky, neverPassed, recovered } = await findFlaky(
    trial,
    tree,
    flipped.filter((test) => !isCertain(test)),
  );
  const lost = flipped.filter((test) => !flaky.includes(test));
  const failed = lost.filter((test) => resultOf(test)?.status === "failed");
  const needsLeave = failed.filter((test) => !leaveFor(test, trial.brief.tests_to_change) && !recovered.includes(test));
  const failures = failed.map((test): Finding => {
    const how = recovered.includes(test)
      ? "fails now and then, and never did on the base"
      : "passed on the base and now fails";
    return {
      code: "regression",
      message: `"${test.name}" ${how}: ${shortError(resultOf(test)?.message)}`,
      file: test.file,
      test_id: idOf(test),
      suggestion: leaveFor(test, trial.brief.tests_to_change)
        ? "The brief gives leave to change this test: make it expect the new behaviour."
        : "Mend the code. If the request means this behaviour to change, the test needs an entry in `tests_to_change`.",
    };
  });
  const silent = Map.groupBy(
    lost.filter((test) => !failed.includes(test)),
    ({ file }) => file,
  );
  const doubted = neverPassed.filter((test) => resultOf(test) !== undefined || breakageOf(run, test.file));
  return {
    lost,
    flaky: flaky.map(refOf),
    findings: [...failures, ...[...silent].flatMap(([file, tests]) => vanished(trial, run, file, tests))],
    needs_leave: needsLeave.map(refOf),
    gaps:
      doubted.length > 0
        ? [`${listed(doubted.map(idOf))} never passed with the patch, but also fails at times on the base.`]
        : [],
  };
}

/** An old test that was taken out, renamed or switched off with leave is no longer owed. */
export function isExcused({ brief, bends }: Trial, run: TestRun, test: TestRef): boolean {
  const entry = leaveFor(test, brief.tests_to_change);
  const status = resultsOf(run).get(idOf(test))?.status ?? "skipped";
  return status === "skipped" && bends.some(({ file }) => file === entry?.file);
}

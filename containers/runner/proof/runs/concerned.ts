import type { TestRun } from "../../checks/project.ts";
import { idOf } from "../test-names.ts";
import type { Trial } from "../trial.ts";
import { breakageOf, NO_RUN, resultsOf } from "./bench.ts";
import type { Plan } from "./selection.ts";
import { withOldTests, withoutCode } from "./trees.ts";

export interface ConcernedRuns {
  /** The patch's own test files, and the old ones near the change, with the whole patch. */
  own: TestRun;
  near: TestRun;
  /** The patch's own test files without its code. */
  red: TestRun;
  /** The base's tests with the patch's code, and that tree. */
  old: TestRun;
  oldTree: string;
}

const endedInTime = ({ baseline }: Trial, run: TestRun): boolean =>
  run.broken.every(({ file, kind }) => kind === "load" || breakageOf(baseline, file)?.kind === kind);

export const isClean = (trial: Trial, run: TestRun): boolean =>
  endedInTime(trial, run) &&
  run.opaque.every(({ passed }) => passed) &&
  run.tests.every((test) => test.status !== "failed" || resultsOf(trial.baseline).get(idOf(test))?.status === "failed");

/** The tests concerned, side by side. */
export async function runConcerned(trial: Trial, plan: Plan): Promise<ConcernedRuns> {
  const { patched, packages, claims, bends } = trial;
  const clean = (run: TestRun): boolean => isClean(trial, run);
  const ownRun = patched.test("The patch's tests", patched.tree, { packages, files: plan.own }, clean);
  const redRun = async (): Promise<TestRun> => {
    if (claims.length + bends.length === 0) return NO_RUN;
    const { bench, tree } = await withoutCode(trial);
    if (tree === patched.tree) return ownRun;
    const selection = { packages, files: plan.own };
    return bench.test("The patch's tests without its code", tree, selection, (run) => endedInTime(trial, run));
  };
  const oldRun = async (): Promise<Pick<ConcernedRuns, "old" | "oldTree">> => {
    const oldTree = await withOldTests(trial);
    const selection = { packages, files: plan.swayed };
    // With the base's code as well, this is the baseline again.
    if (oldTree === trial.base.tree) return { oldTree, old: trial.baseline };
    return { oldTree, old: await patched.test("The base's tests with the patch's code", oldTree, selection, clean) };
  };
  const [own, red, near, old] = await Promise.all([
    ownRun,
    redRun(),
    patched.test("Tests that reach the change", patched.tree, { packages, files: plan.near }, clean),
    oldRun(),
  ]);
  return { own, red, near, ...old };
}

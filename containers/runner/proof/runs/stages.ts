import type { TestClaim } from "#core/schemas/patch.ts";
import type { TestRef } from "#core/schemas/proof.ts";
import type { CheckRun, Project, TestRun } from "../../checks/project.ts";
import { judgeMutants } from "../mutants/hunt.ts";
import { idOf } from "../test-names.ts";
import { isRefusal, type Outcome, type Trial } from "../trial.ts";
import { merged, NO_RUN, resultsOf } from "./bench.ts";
import { judgeChangedTests, leaveToFail } from "./changed-tests.ts";
import { isGate, judgeChecks, runChecks } from "./check-errors.ts";
import { isClean, runConcerned } from "./concerned.ts";
import { judgeNewTests } from "./new-tests.ts";
import { judgeAbsences } from "./not-run.ts";
import { isExcused, judgeOldTests, type Regression } from "./regression.ts";
import { judgeScenarios, type Sighting, sight, unseen } from "./scenarios.ts";
import { type Plan, planRuns } from "./selection.ts";
import { withoutCode } from "./trees.ts";
import { isTypeTest, sightTypeTest } from "./type-tests.ts";

const statusIn = (run: TestRun, test: TestRef) => resultsOf(run).get(idOf(test))?.status;

async function sightTypeTests(trial: Trial, claims: TestClaim[], checked: Promise<CheckRun[]>): Promise<Sighting[]> {
  if (claims.length === 0) return [];
  const { bench, tree } = await withoutCode(trial);
  const [red, green] = await Promise.all([runChecks(trial, "Without the patch's code", bench, tree, false), checked]);
  return claims.map((claim) => sightTypeTest(claim, { base: trial.baseChecks, red, green }));
}

/** The tests that passed on the base, in the packages that the patch affects. */
function passedOnBase({ baseline, packages }: Trial, project: Project, green: TestRun): TestRef[] {
  const ran = new Set(green.tests.map(({ file }) => file));
  const holderOf = (file: string): string =>
    project.affectedPackages([file]).findLast((folder) => file.startsWith(`${folder}/`)) ?? ".";
  const passed = [...resultsOf(baseline).values()].filter(({ status }) => status === "passed");
  return [...Map.groupBy(passed, ({ file }) => file)].flatMap(([file, tests]) =>
    file === "" || ran.has(file) || packages.includes(holderOf(file)) ? tests : [],
  );
}

/** Of the old tests, those that must also pass as the base has them, and are not already held against the patch. */
function owedAsTheyWere(trial: Trial, plan: Plan, owed: TestRef[], old: TestRun, green: TestRun): TestRef[] {
  return owed.filter((test) => {
    if (plan.swayed && !plan.swayed.includes(test.file)) return false;
    if ([...plan.own, ...plan.near].includes(test.file) && statusIn(green, test) !== "passed") return false;
    // A test that has leave to change may take its whole file down when it is put back.
    return statusIn(old, test) === "failed" ? !leaveToFail(trial, test) : trial.bends.length === 0;
  });
}

/** Everything that takes a run. The rest of the suite and the mutants wait until the tests concerned have passed. */
export async function runStages(trial: Trial, project: Project): Promise<Outcome[]> {
  const { patched, packages, baseline, baseChecks } = trial;
  const checks = runChecks(trial, "With the patch", patched, patched.tree, false);
  // It is awaited below; a failure before then must not be an unhandled one.
  checks.catch(() => {});

  // A coverage gate that the base meets takes a run of the whole suite, which then serves for all the old tests.
  const isGated = baseChecks.some((check) => isGate(check) && check.passed);
  const planned = await planRuns(trial);
  const isMostOfSuite =
    planned.near.length + planned.own.length > new Set(baseline.tests.map(({ file }) => file)).size / 2;
  const plan = isGated && isMostOfSuite ? { ...planned, near: [] } : planned;
  const { own, near, red, old, oldTree } = await runConcerned(trial, plan);
  const green = merged([own, near]);
  const done = new Set([...plan.own, ...plan.near, ...green.tests.map(({ file }) => file)]);
  const isDone = (test: TestRef): boolean =>
    test.file === "" ? statusIn(green, test) !== undefined : done.has(test.file);
  const owed = passedOnBase(trial, project, green).filter((test) => !isExcused(trial, green, test));

  const [first, asTheyWere, changed] = await Promise.all([
    judgeOldTests(trial, patched.tree, green, owed.filter(isDone)),
    judgeOldTests(trial, oldTree, old, owedAsTheyWere(trial, plan, owed, old, green)),
    judgeChangedTests(trial, { red, green, old }),
  ]);
  const regressions: Regression[] = [first, asTheyWere];
  const oldSuites = trial.bends.length === 0 && old.opaque.length > 0 ? { ...old, tests: [], broken: [] } : NO_RUN;
  const outcomes = [judgeNewTests(trial, merged([green, oldSuites])), changed];
  // Type tests wait for a compiler, and nothing else waits for them.
  const typed = trial.claims.filter((claim) => isTypeTest(trial, claim, green));
  const sightings = trial.claims.map((claim) =>
    typed.includes(claim) ? unseen(claim) : sight(trial, claim, red, green),
  );

  const runRest = async (): Promise<TestRun> => {
    const remaining = owed.filter((test) => !isDone(test));
    if (remaining.length === 0 && baseline.opaque.length <= green.opaque.length && done.size > 0) return NO_RUN;
    const selection = isGated ? { packages } : { packages, except: [...done].filter(Boolean).sort() };
    const whole = await patched.test("The other tests", patched.tree, selection, (run) => isClean(trial, run));
    const isNews = ({ file }: { file: string }): boolean => file === "" || !done.has(file);
    const rest = { ...whole, tests: whole.tests.filter(isNews), broken: whole.broken.filter(isNews) };
    regressions.push(await judgeOldTests(trial, patched.tree, rest, remaining));
    outcomes.push(judgeNewTests(trial, rest));
    return rest;
  };
  const nearAsOnBase = { ...baseline, tests: baseline.tests.filter(({ file }) => planned.near.includes(file)) };
  const hunt = (): Promise<Outcome> =>
    judgeMutants(trial, [
      { files: plan.own, run: own },
      { files: planned.near, run: plan === planned ? near : nearAsOnBase },
    ]);
  const goesOn = !isRefusal([...regressions, ...outcomes, judgeScenarios(trial, sightings)]);
  const [typeSightings, rest, mutants, gates] = await Promise.all([
    sightTypeTests(trial, typed, checks),
    goesOn ? runRest() : NO_RUN,
    goesOn ? hunt() : {},
    goesOn ? runChecks(trial, "With the patch", patched, patched.tree, true) : [],
  ]);
  const seen = sightings.map((sighting) => typeSightings.find(({ claim }) => claim === sighting.claim) ?? sighting);

  const everything = merged([green, rest]);
  const flaky = new Map(regressions.flatMap((regression) => regression.flaky).map((test) => [idOf(test), test]));
  const passed = owed.filter((test) => statusIn(everything, test) === "passed").length;
  const testsFail = isRefusal([...regressions, ...outcomes]);
  return [
    await judgeAbsences(trial, everything, plan.reaching),
    ...regressions,
    ...outcomes,
    judgeScenarios(trial, seen),
    { proof: { regression: { expected: owed.length, passed, flaky: [...flaky.values()], packages } } },
    judgeChecks(trial, [...(await checks), ...gates], testsFail),
    mutants,
  ];
}

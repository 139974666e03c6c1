import type { TestChange } from "#core/schemas/brief.ts";
import type { Finding } from "#core/schemas/finding.ts";
import type { Observed, Proof, TestRef } from "#core/schemas/proof.ts";
import type { TestResult, TestRun } from "../../checks/project.ts";
import type { Bend } from "../rules/bending.ts";
import { spliced } from "../source/syntax.ts";
import { EXAMPLES, idOf, isInFile, leaveFor, named, refOf, SHARED_CODE, sameTest, WHOLE_FILE } from "../test-names.ts";
import type { Outcome, Trial } from "../trial.ts";
import { resultsOf } from "./bench.ts";
import { isRed, observeOnBase, observeWithPatch } from "./red.ts";

const isShared = ({ name }: TestRef): boolean => [SHARED_CODE, WHOLE_FILE, EXAMPLES].includes(name);

/** Refuses each bend that the brief does not grant, and asks for leave to make it. */
export function judgeLeave(bends: Bend[], granted: TestChange[]): Outcome {
  const open = bends.filter((bend) => !leaveFor(bend, granted));
  const findings = open.map(
    (bend): Finding => ({
      code: "tests-weakened",
      message: `${isShared(bend) ? "What old tests rest on" : `The old test "${bend.name}"`} is altered without leave: ${bend.what}.`,
      file: bend.file,
      ...(bend.line && { line: bend.line }),
      test_id: idOf(bend),
      suggestion:
        "Put it back and add new tests beside it. Only an entry in the brief's `tests_to_change` allows more.",
    }),
  );
  return { findings, needs_leave: open.map(refOf) };
}

const casesOf = (test: TestRef, run: TestRun): TestResult[] =>
  named(
    test,
    run.tests.filter((result) => isInFile(result, test.file)),
  ).tests;

/** A neighbour that does not compile must not lend this test its red, so it is tried alone in the old file. */
async function aloneOnBase({ job, base, files, packages }: Trial, { file, name, old, now }: Bend): Promise<Observed> {
  const before = files.find(({ path }) => path === file)?.before;
  if (!before || !old || !now) return "not-run";
  const content = Buffer.from(spliced(before.text, [{ ...old, text: now.text }]));
  const tree = await job.mirror.withFiles(base.tree, new Map([[file, content]]));
  const run = await base.test(
    `"${name}" alone, on the base`,
    tree,
    { packages, files: [file] },
    ({ broken }) => broken.length === 0,
  );
  return observeWithPatch(casesOf({ file, name }, run));
}

export interface Runs {
  red: TestRun;
  green: TestRun;
  /** The base's tests against the patch's code. */
  old: TestRun;
}

/** The leave under which an old test may fail as the base has it: its own, or that for a fixture or helper. */
export const leaveToFail = ({ brief, bends }: Trial, test: TestRef): TestChange | undefined =>
  leaveFor(test, brief.tests_to_change) ??
  bends
    .filter((bend) => bend.name === WHOLE_FILE || (bend.name === SHARED_CODE && bend.file === test.file))
    .map((bend) => leaveFor(bend, brief.tests_to_change))[0];

/** Shows each use of leave, and holds each changed expectation to red, then green. */
export async function judgeChangedTests(trial: Trial, { red, green, old }: Runs): Promise<Outcome> {
  const overturned = old.tests.filter(
    (test) =>
      test.status === "failed" &&
      resultsOf(trial.baseline).get(idOf(test))?.status === "passed" &&
      leaveToFail(trial, test),
  );
  const indirect = overturned
    .filter((test) => !trial.bends.some((bend) => isInFile(test, bend.file) && sameTest(bend, test)))
    .filter((test) => resultsOf(green).get(idOf(test))?.status === "passed")
    .map((test): Bend => ({ ...refOf(test), what: "", changesExpectation: true }));
  const outcome = { findings: [] as Finding[], gaps: [] as string[] };
  const refuse = (bend: Bend, why: string) =>
    outcome.findings.push({
      code: "tests-weakened",
      message: `"${bend.name}" ${why}.`,
      file: bend.file,
      test_id: idOf(bend),
      suggestion: "Make it expect exactly the new behaviour, or put it back as it was.",
    });
  const rows = [...trial.bends, ...indirect].map(async (bend): Promise<Proof["changed_tests"][number]> => {
    const cases = isShared(bend) ? green.tests.filter(({ file }) => file === bend.file) : casesOf(bend, green);
    const with_patch = observeWithPatch(cases);
    let on_base = observeOnBase(trial, red, green, cases, bend.file).observed;
    const mustBeRed = bend.changesExpectation && with_patch === "passed";
    if (mustBeRed && (on_base === "did-not-load" || on_base === "not-run")) {
      const alone = await aloneOnBase(trial, bend);
      if (alone !== "not-run") on_base = alone;
    }
    // A test that is gone is shown as the base had it.
    if (bend.old && !bend.now) on_base = observeWithPatch(casesOf(bend, trial.baseline));
    const isSkipped = cases.length > 0 && cases.every(({ status }) => status === "skipped");
    const wasBroken = observeWithPatch(casesOf(bend, trial.baseline)) !== "passed";
    const isRewrite = trial.kind === "no-behaviour" && observeWithPatch(casesOf(bend, old)) === "passed";
    if (bend.now && isSkipped && !wasBroken) refuse(bend, "was switched off, and leave is for changing or removing it");
    if (mustBeRed && !isRed(on_base) && !wasBroken) {
      if (on_base === "not-run" || isRewrite) {
        outcome.gaps.push(`${idOf(bend)} was changed with leave, and no run shows that it demands as much as before.`);
      } else {
        refuse(bend, "was changed and passes with the old code and the new, so it demands less than it did");
      }
    }
    return { ...refOf(bend), why: leaveToFail(trial, bend)?.why ?? "", on_base, with_patch };
  });
  return { proof: { changed_tests: await Promise.all(rows) }, ...outcome };
}

import type { Finding } from "#core/schemas/finding.ts";
import type { TestClaim } from "#core/schemas/patch.ts";
import type { Observed } from "#core/schemas/proof.ts";
import type { TestResult, TestRun } from "../../checks/project.ts";
import { changesTests } from "../change.ts";
import { listed, shortError } from "../findings.ts";
import { assertsNothing, readsSource } from "../rules/hollow-tests.ts";
import { idOf, isInFile, named } from "../test-names.ts";
import type { Outcome, Trial } from "../trial.ts";
import { breakageOf, resultsOf } from "./bench.ts";
import { isRed, namesAddition, observeOnBase, observeWithPatch, whyNotRed } from "./red.ts";

/** What the runs showed of one claim. */
export interface Sighting {
  claim: TestClaim;
  on_base: Observed;
  with_patch: Observed;
  /** Why it does not count as red. Absent when it does, and when that cannot be told. */
  notRed?: string;
  finding?: Finding;
  gap?: string;
}

const about = (claim: TestClaim) => ({ file: claim.file, test_id: idOf(claim) });
export const unseen = (claim: TestClaim): Sighting => ({ claim, on_base: "not-run", with_patch: "not-run" });

function untested(claim: TestClaim, message: string, suggestion: string): Sighting {
  return { ...unseen(claim), finding: { code: "scenario-untested", message, ...about(claim), suggestion } };
}

/** A suite that gives only an exit code shows that something failed before, but not which test. */
function byExitCode(claim: TestClaim, red: TestRun, green: TestRun): Sighting {
  const commands = listed([...new Set(green.opaque.map(({ command }) => `\`${command}\``))]);
  if ([...red.opaque, ...green.opaque].every(({ passed }) => passed)) {
    return { ...unseen(claim), notRed: `is not red: ${commands} passes without the patch's code` };
  }
  return {
    ...unseen(claim),
    gap: `No test result shows scenario ${claim.scenario}: ${commands} gives only an exit code.`,
  };
}

function missing({ baseline }: Trial, claim: TestClaim, red: TestRun, green: TestRun): Sighting {
  const breakage = breakageOf(green, claim.file);
  if (breakage && (breakage.kind === "service" || breakageOf(baseline, claim.file)?.kind === breakage.kind)) {
    const reason = shortError(breakage.message).split("\n")[0];
    return { ...unseen(claim), gap: `The test of scenario ${claim.scenario} could not run here: ${reason}` };
  }
  // A file that the patch broke is reported once, with its error.
  if (breakage) return unseen(claim);
  const inFile = green.tests.filter((test) => isInFile(test, claim.file));
  if (inFile.length === 0 && green.opaque.length > 0) return byExitCode(claim, red, green);
  if (inFile.length === 0 && baseline.tests.length + baseline.broken.length + green.tests.length === 0) {
    return { ...unseen(claim), gap: `The test of scenario ${claim.scenario} was not run: there is no test runner.` };
  }
  if (inFile.length === 0) {
    const collected = listed([...new Set(baseline.tests.map(({ file }) => file))], 3);
    const message = `No test ran from ${claim.file}, which scenario ${claim.scenario} names.`;
    return untested(
      claim,
      message,
      `Put the test where the repository's test command finds it, as it does ${collected}.`,
    );
  }
  const old = resultsOf(baseline);
  const names = inFile.toSorted((a, b) => Number(old.has(idOf(a))) - Number(old.has(idOf(b))));
  const ran = listed(
    names.map(({ name }) => JSON.stringify(name)),
    8,
  );
  const message = `No test named "${claim.name}" ran for scenario ${claim.scenario}. These did: ${ran}.`;
  return untested(claim, message, "Name the test in `tests` by its title.");
}

function casesOf({ baseline }: Trial, claim: TestClaim, green: TestRun): { tests: TestResult[]; several: boolean } {
  const inFile = [...resultsOf(green).values()].filter((test) => isInFile(test, claim.file));
  const found = named(claim, inFile);
  if (!found.several) return found;
  const old = resultsOf(baseline);
  const added = named(
    claim,
    found.tests.filter((test) => !old.has(idOf(test))),
  );
  return added.tests.length > 0 ? added : found;
}

export function sight(trial: Trial, claim: TestClaim, red: TestRun, green: TestRun): Sighting {
  const { tests, several } = casesOf(trial, claim, green);
  if (several) {
    const message = `"${claim.name}" could mean ${listed(tests.map(({ name }) => JSON.stringify(name)))}.`;
    return untested(claim, message, "Name the test in `tests` with its suites.");
  }
  if (tests.length > 0 && tests.every(({ status }) => status === "skipped")) {
    return untested(claim, `The test of scenario ${claim.scenario} is skipped.`, "Let it run.");
  }
  const with_patch = observeWithPatch(tests);
  if (with_patch === "not-run") {
    const stalled = tests.find(({ status }) => status === "not-run");
    if (!stalled || breakageOf(green, claim.file)) return missing(trial, claim, red, green);
    return {
      ...unseen(claim),
      gap: `The test of scenario ${claim.scenario} could not run here: ${shortError(stalled.message)}`,
    };
  }

  const onBase = observeOnBase(trial, red, green, tests, claim.file);
  const seen = {
    claim: { ...claim, name: tests.length === 1 ? (tests[0] as TestResult).name : claim.name },
    on_base: onBase.observed,
    with_patch,
  };
  if (trial.kind === "no-behaviour") {
    if (trial.flow !== "refactor" || onBase.observed !== "failed" || namesAddition(trial, onBase.error)) return seen;
    const message = `A refactor keeps behaviour, but this test fails before it: ${shortError(onBase.error)}`;
    return {
      ...seen,
      finding: { code: "regression", message, ...about(claim), suggestion: "Keep what the code did before." },
    };
  }
  if (readsSource(trial.files, seen.claim)) {
    const message = `The test of scenario ${claim.scenario} looks at the source's text or file, so its failing shows nothing.`;
    return {
      ...seen,
      finding: {
        code: "tests-not-red",
        message,
        ...about(claim),
        suggestion: "Call the code and assert on what it does.",
      },
    };
  }
  // "It no longer crashes" needs no assertion. "It now exists" is not behaviour.
  const showsCrash = onBase.observed === "failed" && !namesAddition(trial, onBase.error);
  if (!showsCrash && assertsNothing(trial.files, seen.claim)) {
    const message = `The test of scenario ${claim.scenario} asserts nothing about the code.`;
    const finding: Finding = {
      code: "tests-too-weak",
      message,
      ...about(claim),
      suggestion: "Assert the result that the scenario describes.",
    };
    return { ...seen, finding, ...(!isRed(onBase.observed) && { notRed: whyNotRed(onBase) }) };
  }
  return isRed(onBase.observed) ? seen : { ...seen, notRed: whyNotRed(onBase) };
}

/** Known before anything runs: each scenario of a change of behaviour needs a claim, and the change needs a test. */
export function unclaimed({ kind, brief, claims }: Pick<Trial, "kind" | "brief" | "claims">): Finding[] {
  if (kind === "no-behaviour") return [];
  const suggestion = "Write a test for each scenario, and list it in `tests` with the scenario's id.";
  const open = brief.test_scenarios.filter(
    ({ id, name }) => !claims.some(({ scenario }) => scenario === id || scenario === name),
  );
  const messages = open.map(({ id, name }) => ({ message: `Scenario ${id} ("${name}") has no test.`, test_id: id }));
  const none = claims.length + open.length === 0 ? [{ message: "The patch changes behaviour and names no test." }] : [];
  return [...messages, ...none].map((finding) => ({ code: "scenario-untested", ...finding, suggestion }));
}

export function judgeScenarios({ kind, files }: Trial, sightings: Sighting[]): Outcome {
  const binds = kind === "behaviour" || files.some(changesTests);
  const findings = sightings.flatMap(({ finding }) =>
    finding && (binds || finding.code === "regression") ? finding : [],
  );
  const [first] = sightings;
  if (kind === "behaviour" && first && sightings.every(({ notRed }) => notRed)) {
    const reasons = sightings.slice(0, 3).map(({ claim, notRed }) => `"${claim.name}" ${notRed}.`);
    findings.push({
      code: "tests-not-red",
      message: `No scenario's test fails on the base. ${reasons.join(" ")}`,
      ...about(first.claim),
      suggestion: "Assert something that only the change makes true.",
    });
  }
  return {
    proof: { scenarios: sightings.map(({ claim, on_base, with_patch }) => ({ ...claim, on_base, with_patch })) },
    findings,
    gaps: sightings.flatMap(({ gap }) => gap ?? []),
  };
}

import { LIMITS } from "#core/limits.ts";
import type { OutputOf } from "#core/runner/operations.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { CheckRun, TestResult, TestRun } from "../checks/project.ts";
import { compact } from "./findings.ts";
import type { Kind } from "./kind.ts";
import { idOf, refOf } from "./test-names.ts";
import type { Outcome } from "./trial.ts";

const MOST_LISTED = 50;

export interface Subject extends Kind, Pick<Proof, "base_commit" | "tree" | "duration_ms"> {
  baseline: { tests: TestRun; checks: CheckRun[] };
}

/** Puts the outcomes together. What none of them established stands as not run. */
export function verdictOf(
  { baseline, ...subject }: Subject,
  outcomes: Outcome[],
): Omit<OutputOf<"prove">, "patch" | "log"> {
  const having = (status: TestResult["status"]): TestResult[] =>
    baseline.tests.tests.filter((test) => test.status === status);
  const findings = compact(outcomes.flatMap((outcome) => outcome.findings ?? []));
  const gaps = [...new Set(outcomes.flatMap((outcome) => outcome.gaps ?? []))];
  const proof: Proof = {
    verdict: findings.length > 0 ? "refused" : gaps.length > 0 ? "unproven" : "proven",
    gaps,
    not_run: { count: having("not-run").length, tests: [] },
    changed_tests: [],
    ...subject,
    baseline: {
      passed: having("passed").length,
      failed: having("failed").length,
      skipped: having("skipped").length,
      old_failures: having("failed").slice(0, MOST_LISTED).map(refOf),
    },
    scenarios: [],
    regression: { expected: having("passed").length, passed: 0, flaky: [], packages: [] },
    checks: baseline.checks.map(({ name, command, errors }) => ({
      name,
      command,
      status: "not-run",
      new_errors: 0,
      old_errors: errors.length,
    })),
    mutants: { ran: 0, caught: 0, survivors: [], note: "The patch was refused before mutants were run." },
    new_dependencies: [],
  };
  Object.assign(proof, ...outcomes.map((outcome) => outcome.proof));
  proof.not_run.tests = proof.not_run.tests.slice(0, MOST_LISTED);
  proof.regression.flaky = proof.regression.flaky.slice(0, MOST_LISTED);
  const asked = new Map(outcomes.flatMap((outcome) => outcome.needs_leave ?? []).map((test) => [idOf(test), test]));
  return { proof, findings, needs_leave: [...asked.values()].slice(0, MOST_LISTED) };
}

/** Each run gets an equal share of the log's limit, and keeps its end, where the failures are. */
export function logOf(sections: string[]): string {
  const share = Math.floor(LIMITS.logBytes / Math.max(sections.length, 1));
  const cut = (section: string): string => `${section.slice(0, section.indexOf("\n"))}\n…\n${section.slice(-share)}`;
  return sections.map((section) => (section.length > share ? cut(section) : section)).join("\n\n");
}

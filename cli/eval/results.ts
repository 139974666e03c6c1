import type { TaskView } from "#core/schemas/task.ts";
import { dollars, headline, paragraphs, plural } from "#core/text.ts";
import { table } from "../operations/output.ts";
import type { Attempt } from "./attempt.ts";

export interface Result extends Partial<Attempt> {
  name: string;
  /** `not-judged` is the fault of the task or the machine, and counts neither way. */
  outcome: "resolved" | "unresolved" | "not-judged";
  reason: string;
  /** Whether Agentikas's own proof held. Null where nothing was published. */
  proven: boolean | null;
  hidden_tests?: { expected: number; missed: string[] };
}

export interface Summary {
  resolved: number;
  judged: number;
  not_judged: number;
  resolve_rate: number | null;
  usd: number;
  calls: number;
  seconds: number;
  models: string[];
}

function whyNoBranch({ state, error, question, waiting_for }: TaskView): string {
  if (error) return `It failed: ${error.message}`;
  if (question) return `It waits for a person (${waiting_for}): ${question}`;
  return state === "completed" ? "It gave an answer and changed nothing." : "It ran out of time.";
}

/** `missed` is absent where there was no branch to judge. */
export function resultOf(name: string, attempt: Attempt, expected: string[], missed?: string[]): Result {
  const { task } = attempt;
  // A refused key, say, tells nothing about a model or a skill.
  const outcome = attempt.usage.calls ? "unresolved" : "not-judged";
  if (!missed) return { name, outcome, reason: whyNoBranch(task), proven: null, ...attempt };
  return {
    name,
    outcome: missed.length ? "unresolved" : "resolved",
    reason: missed.length ? `Missed ${plural(missed.length, "hidden test")}, first ${missed[0]}` : "",
    proven: task.proof?.verdict === "proven",
    hidden_tests: { expected: expected.length, missed },
    ...attempt,
  };
}

export function summarise(results: Result[]): Summary {
  const sum = (of: (result: Result) => number | undefined): number =>
    results.reduce((total, result) => total + (of(result) ?? 0), 0);
  const resolved = sum(({ outcome }) => Number(outcome === "resolved"));
  const judged = sum(({ outcome }) => Number(outcome !== "not-judged"));
  return {
    resolved,
    judged,
    not_judged: results.length - judged,
    resolve_rate: judged ? resolved / judged : null,
    usd: sum(({ usage }) => usage?.usd),
    calls: sum(({ usage }) => usage?.calls),
    seconds: sum(({ seconds }) => seconds),
    models: [...new Set(results.flatMap(({ task }) => task?.steps.flatMap(({ model }) => model ?? []) ?? []))].sort(),
  };
}

const rowOf = ({ name, outcome, proven, hidden_tests: hidden, usage, seconds }: Result): (string | number)[] => [
  name,
  outcome.replace("-", " "),
  hidden ? `${hidden.expected - hidden.missed.length} of ${hidden.expected}` : "-",
  proven === null ? "-" : proven ? "proven" : "unproven draft",
  usage ? dollars(usage.usd) : "-",
  usage?.calls ?? "-",
  seconds?.toFixed(1) ?? "-",
];

export function describeResults(results: Result[]): string {
  const { resolved, judged, not_judged, resolve_rate, usd, calls, seconds, models } = summarise(results);
  const rate = resolve_rate === null ? "" : ` (${Math.round(resolve_rate * 100)}%)`;
  return paragraphs(
    table([["Task", "Outcome", "Hidden tests", "Proof", "Cost", "Calls", "Seconds"], ...results.map(rowOf)]),
    results
      .flatMap(({ name, reason }) => (reason ? `${name}: ${headline(reason.replace(/\s+/g, " "), 400)}` : []))
      .join("\n"),
    `Resolved ${resolved} of ${judged}${rate} for ${dollars(usd)}, in ${plural(calls, "model call")} and ` +
      `${seconds.toFixed(1)} s.${not_judged ? ` ${plural(not_judged, "task")} could not be judged.` : ""}`,
    models.length > 0 && `Models: ${models.join(", ")}`,
  );
}

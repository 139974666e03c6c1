import type { DecisionMemo, LedgerEntry } from "#core/schemas/reports.ts";
import type { StepOutput } from "#core/steps/index.ts";
import { bullets, clip, paragraphs, tagged } from "#core/text.ts";
import { failuresOf, rungOf, seatOf } from "./attempts.ts";
import { tell } from "./briefing.ts";
import { addFindings, waitFor } from "./change.ts";
import { consult, mainStep, rewind, stepById, takeEdge } from "./plan.ts";
import type { Change, Step, Task } from "./state.ts";

export const openEntries = ({ ledger }: Task): LedgerEntry[] => ledger.filter(({ status }) => status === "open");

const describe = (entries: LedgerEntry[]): string =>
  bullets(
    entries.map(({ id, lens, file, line, message }) => `${id} (${lens}) ${file}${line ? `:${line}` : ""} ${message}`),
  );

/** With as much evidence, it still fits a ledger entry. */
const QUOTED_CHARS = 250;
const unmetMessage = (criterion: string): string => `Not met: ${clip(criterion, QUOTED_CHARS)} (`;

function resolve(task: Task, resolutions: StepOutput<"review">["resolutions"]): void {
  const changed = task.proven?.patch.tree !== task.reviewed_tree;
  for (const [index, entry] of openEntries(task).entries()) {
    const { status = "open", evidence } = resolutions[index] ?? {};
    // Nothing is fixed by a patch that did not change, and nothing is refuted without evidence.
    if (status === "open" || (status === "fixed" ? !changed : !evidence?.trim())) continue;
    Object.assign(entry, { status, evidence });
    const answers = task.criteria.filter(
      ({ criterion, verdict }) => verdict === "unmet" && entry.message.startsWith(unmetMessage(criterion)),
    );
    for (const answer of answers) Object.assign(answer, { verdict: "met", evidence });
  }
}

export function afterReview(
  change: Change,
  step: Step,
  { findings, criteria, resolutions }: StepOutput<"review">,
): void {
  const { task } = change;
  const lens = step.member;
  const answers = criteria.map((answer, index) => ({
    ...answer,
    lens,
    criterion: task.brief?.acceptance_criteria[index] ?? "",
  }));
  // A promotion replaces the solo reviewer, whose answers were about another brief.
  const others = task.criteria.filter((answer) => answer.lens !== lens && stepById(task, answer.lens));
  if (task.rechecker) resolve(task, resolutions);
  else task.criteria = [...others, ...answers];
  const unmet = answers
    .filter(
      ({ verdict, criterion }) =>
        verdict === "unmet" && !openEntries(task).some(({ message }) => message.startsWith(unmetMessage(criterion))),
    )
    .map(({ criterion, evidence }) => ({
      file: "",
      line: 0,
      message: `${unmetMessage(criterion)}${clip(evidence, QUOTED_CHARS)})`,
      action: "change" as const,
      size: "small" as const,
    }));
  for (const finding of [...findings, ...unmet]) {
    const { file, line, message } = finding;
    if (openEntries(task).some((other) => other.file === file && other.line === line && other.message === message))
      continue;
    task.ledger.push({ ...finding, id: `F${task.ledger.length + 1}`, lens, status: "open" });
    addFindings(change, [{ code: "review", message, ...(file && { file, line }) }]);
  }
}

export function afterDecision({ task }: Change, step: Step, memo: DecisionMemo): void {
  // The principal can overrule only what was put to it, and only with a reason.
  const put = step.asked?.by === mainStep(task, "ledger")?.id ? conflictsAmong(openEntries(task)) : [];
  for (const entry of put) {
    if (memo.overruled_findings.includes(entry.id) && memo.because.trim())
      Object.assign(entry, { status: "refuted", evidence: `Principal: ${memo.because}` });
  }
  tell(task, step, tagged("decision", JSON.stringify(memo)));
}

const conflictsAmong = (entries: LedgerEntry[]): LedgerEntry[] =>
  entries.filter((a) =>
    entries.some(
      (b) =>
        a.file === b.file &&
        a.line === b.line &&
        a.lens !== b.lens &&
        (a.action === "remove") !== (b.action === "remove"),
    ),
  );

/** Sends the open findings to the tier that the largest calls for. The lens with the most of them re-checks. */
export function sendFixes(task: Task, extra: string[]): void {
  const open = openEntries(task);
  const developer = mainStep(task, "develop") as Step;
  const rung = Math.max(...open.map(({ size }) => rungOf(task, size)));
  // A solo developer's conversation is already paid for, so it is not left for a cheaper tier.
  if (task.decision?.shape === "team" || rung > task.team.ladder.indexOf(seatOf(task, developer)))
    Object.assign(developer, { seat: task.team.ladder[rung], seated_after: failuresOf(task, developer) });
  const lenses = [...Map.groupBy(open, ({ lens }) => lens)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([lens]) => lens);
  const reviewers = task.steps.filter(({ skill }) => skill === "review").map(({ member }) => member);
  task.rechecker = lenses.find((lens) => reviewers.includes(lens)) ?? reviewers[0];
  task.reviewed_tree = task.proven?.patch.tree;
  const instruction = "Fix each review finding, or refute it with evidence in your summary. Then hand in again.";
  rewind(task, developer, paragraphs(tagged("findings", describe(open)), ...extra, instruction), "same-talk");
}

/** The ledger's step. It is done when every finding is fixed, refuted or deferred. */
export function settleLedger(change: Change, step: Step): void {
  const { task } = change;
  const open = openEntries(task);
  const rechecker = open.length ? stepById(task, task.recheck_due ?? "") : undefined;
  Object.assign(task, { rechecker: rechecker?.member, recheck_due: undefined });
  if (rechecker) {
    rewind(task, rechecker, undefined, "new-talk");
    return;
  }
  if (task.ledger.length) change.records.push({ kind: "ledger", body: { entries: structuredClone(task.ledger) } });
  if (!open.length) {
    step.status = "done";
    return;
  }
  const conflicts = conflictsAmong(open);
  const principal = conflicts.length > 0 && takeEdge(task, step.member, "open-question");
  if (principal) {
    consult(task, step, principal, "decide", {
      question: `These findings conflict. Decide, and overrule those that lose.\n${describe(conflicts)}`,
    });
  } else if (takeEdge(task, step.member, "findings")) sendFixes(task, step.news);
  else
    waitFor(
      change,
      "review",
      `These review findings are still open:\n${describe(open)}\n\nReply "defer" to publish with them listed, or say what to do.`,
    );
}

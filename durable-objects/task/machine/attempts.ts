import type { Finding } from "#core/schemas/finding.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { Attempt } from "#core/schemas/task.ts";
import type { StepOutput } from "#core/steps/index.ts";
import { bullets, clip, headline, paragraphs, plural, tagged } from "#core/text.ts";
import { promote, replan } from "./briefing.ts";
import { addFindings, waitFor } from "./change.ts";
import { edgesOf, mainStep, memberOf, rewind, takeEdge } from "./plan.ts";
import { partOf } from "./split.ts";
import type { Change, Step, Task } from "./state.ts";

const FAILURES_PER_TIER = 2;
const MAX_FAILURES_SHOWN = 10;

export const charged = (task: Task): Attempt[] => task.attempts.filter((attempt) => attempt.charged);

export const rungOf = ({ team }: Task, size: keyof Task["team"]["start"]): number =>
  team.ladder.indexOf(team.start[size]);

/** A developer's own failures. Those of one part say nothing about another part, or about their sum. */
export function failuresOf(task: Task, { part }: Step): number {
  const ofParts = `${mainStep(task, "verify")?.id}-`;
  const partIn = (id: string): string | undefined =>
    id.startsWith(ofParts) ? id.slice(ofParts.length, id.lastIndexOf("-")) : undefined;
  return charged(task).filter(({ step }) => partIn(step) === part).length;
}

/** Size, or a review finding, picks the first rung; every second failure since then climbs one. */
export function seatOf(task: Task, step: Step): string {
  const seat = memberOf(task, step).seat ?? "ladder";
  if (seat !== "ladder") return step.seat ?? seat;
  const { ladder } = task.team;
  const first = step.seat ? ladder.indexOf(step.seat) : rungOf(task, task.triage?.size ?? "medium");
  const failures = Math.max(failuresOf(task, step) - (step.seated_after ?? 0), 0);
  return ladder[Math.min(first + Math.floor(failures / FAILURES_PER_TIER), ladder.length - 1)] as string;
}

const signatureOf = ({ findings }: Attempt): string =>
  [
    ...new Set(
      findings.map(({ code, file, test_id, message }) => `${code} ${file} ${test_id ?? (file ? "" : message)}`),
    ),
  ]
    .sort()
    .join("\n");

function describeFailures(iteration: number, findings: Finding[]): string {
  const failures = findings
    .slice(0, MAX_FAILURES_SHOWN)
    .map(({ code, test_id, message, file }) => ({ code, test_id, error: message, file }));
  const suggestions = [...new Set(findings.flatMap(({ suggestion }) => suggestion ?? []))].slice(0, MAX_FAILURES_SHOWN);
  return tagged("failures", JSON.stringify({ iteration, failures, suggestions }));
}

/** Refusals that come before any test has run say least about how near a patch is. */
const distanceOf = ({ findings }: Attempt): number =>
  findings.reduce(
    (sum, { code }) => sum + (["check-failed", "regression", "tests-too-weak"].includes(code) ? 1 : 10),
    0,
  );

function giveUp(change: Change, attempts: Attempt[]): void {
  const { task } = change;
  const best = task.attempts
    .filter(({ step }) => step === attempts.at(-1)?.step)
    .reduce((sofar, attempt) => (distanceOf(attempt) <= distanceOf(sofar) ? attempt : sofar));
  const tried = attempts.map(
    ({ seat, patch, findings }) =>
      `${seat}: ${headline(patch.summary)} (${[...new Set(findings.map(({ code }) => code))].join(", ")})`,
  );
  const failing = (attempts.at(-1)?.findings ?? [])
    .slice(0, MAX_FAILURES_SHOWN)
    .map(({ message }) => clip(message, 400));
  const leave =
    task.needs_leave.length > 0 &&
    `Reply "allow" to let it change these old tests: ${task.needs_leave.map(({ name }) => `"${name}"`).join(", ")}.`;
  waitFor(
    change,
    "attempts",
    paragraphs(
      `${plural(attempts.length, "attempt")} failed.\n${bullets(tried)}`,
      `Still failing:\n${bullets(failing)}`,
      `The best patch so far is the artifact ${best.patch.key}${best.findings.length ? "" : ", which passed before it was sent back for more"}.`,
      leave,
      'Say what to try, or "cancel".',
    ),
  );
}

function afterRefusal(change: Change, verifier: Step, developer: Step, attempt: Attempt): void {
  const { task } = change;
  const attempts = charged(task);
  const news = describeFailures(attempts.length, attempt.findings);
  const edge = edgesOf(task).find(
    ({ from, kind, carries }) => from === verifier.member && kind === "escalates" && carries.includes("failures"),
  );
  rewind(task, developer, news, "same-talk");
  if (attempts.length - task.attempts_forgiven >= (task.settings.max_attempts ?? edge?.max ?? 1)) {
    giveUp(change, attempts);
    return;
  }
  const earlier = attempts.slice(0, -1).filter(({ step }) => step === attempt.step);
  const stuck = earlier.some(
    (other) => other.patch.tree === attempt.patch.tree || signatureOf(other) === signatureOf(attempt),
  );
  const lead = stuck && takeEdge(task, verifier.member, "impasse");
  if (!lead) return;
  const report = `The same failure came twice, so more attempts at this plan will not help. Plan again.\n${news}`;
  const outgrown = attempt.findings.some(({ code }) => code === "out-of-scope" || code === "over-limit");
  if (outgrown && task.decision?.shape === "solo") promote(change, "its patch kept leaving its brief.", report);
  else replan(task, lead, report);
  mainStep(task, "develop")?.news.push(news);
}

function describeSurvivors({ mutants }: Proof): string {
  const list = bullets(
    mutants.survivors.map(({ file, line, original, replacement }) => `${file}:${line} ${original} -> ${replacement}`),
  );
  return `The patch is proven, but your tests still pass with each of these changes:\n${list}\nAdd assertions for those that matter, or hand in again with no edits.`;
}

export function afterVerify(change: Change, step: Step, output: StepOutput<"verify">): void {
  const { task } = change;
  const { proof, findings, submitted, tested } = output;
  const developer = task.steps.find(({ skill, part }) => skill === "develop" && part === step.part) as Step;
  const attempt = {
    step: step.id,
    seat: developer.talk?.seat ?? seatOf(task, developer),
    patch: tested,
    findings,
    charged: findings.length > 0,
  };
  if (!step.part) task.patch = submitted;
  task.attempts.push(attempt);
  task.needs_leave = output.needs_leave;
  addFindings(change, findings);
  if (proof && !step.part) task.proven = { proof, patch: tested };
  if (findings.length) afterRefusal(change, step, developer, attempt);
  else if (proof?.mutants.survivors.length && !step.part && !task.survivors_sent && !task.merge) {
    task.survivors_sent = true;
    rewind(task, developer, describeSurvivors(proof), "same-talk");
  }
}

export function afterDevelop(change: Change, step: Step, output: StepOutput<"develop">): void {
  const { task } = change;
  const owner = partOf(task, step) ?? task;
  owner.patch = ("patch" in output ? output.patch : output.staged) ?? owner.patch;
  task.brief_open = false;
  if (!("returned" in output)) return;
  const news = `The developer sent the brief back. Plan again.\n${tagged("reason", output.returned)}`;
  const edge = takeEdge(task, step.member, "returned-brief");
  if (!edge) {
    rewind(task, step, undefined, "same-talk");
    waitFor(
      change,
      "attempts",
      `The developer cannot work from the brief: ${output.returned}\n\nSay what to do, or "cancel".`,
    );
  } else if (task.decision?.shape === "solo") promote(change, "its developer found the brief too narrow.", news);
  else replan(task, edge, news);
}

import { hash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { TeamBrief } from "#core/schemas/reports.ts";
import { isFinal, TaskView } from "#core/schemas/task.ts";
import { STEPS } from "#core/steps/index.ts";
import { StepResult } from "#core/steps/turn.ts";
import { validateTeam } from "#core/team/validate.ts";
import { readSkills } from "../../cli/skills.ts";
import { seatOf } from "../../durable-objects/task/machine/attempts.ts";
import { inputOf, toolsOf } from "../../durable-objects/task/machine/inputs.ts";
import { openSteps, stepById } from "../../durable-objects/task/machine/plan.ts";
import { newTask, transition } from "../../durable-objects/task/machine/transition.ts";
import { viewOf } from "../../durable-objects/task/machine/view.ts";
import { BRIEF } from "../support/shop.ts";

const skills = readSkills("skills");
const { team } = validateTeam(skills["team.yaml"], Object.keys(skills));
const commit = "a".repeat(40);
const facts = {
  commit,
  stack_summary: "",
  project_map: "",
  file_count: 1,
  checks: [],
  guidance: "",
  convention_files: [],
  protected_paths: [],
  personas: {},
  obstacles: [],
};
const patchOf = (tree) => ({ key: tree, tree, files: [], summary: "Patch", tests: [] });
const proofOf = (tree, verdict, survivors) => ({
  ...{ verdict, tree, gaps: [], kind: "behaviour", kind_reason: "", base_commit: commit, duration_ms: 0 },
  ...{ not_run: { count: 0, tests: [] }, changed_tests: [], scenarios: [], checks: [], new_dependencies: [] },
  baseline: { passed: 1, failed: 0, skipped: 0, old_failures: [] },
  regression: { expected: 1, passed: 1, flaky: [], packages: [] },
  mutants: { ran: 2, caught: 1, survivors },
});
const OLD_TEST = { file: "test/count.test.js", name: "counts", why: "" };
const WORDS = ["approve", "retry", "defer", "publish", "allow", "Use a map", "Why?"];

/** What an agent might answer, as `pick` chooses. */
function answerTo(task, step, input, pick) {
  const done = (output, report) => ({ outcome: { kind: "done", output }, ...report });
  const brief = () =>
    TeamBrief.parse({
      ...BRIEF,
      files_to_create: pick([[], [{ path: "web/a.js", purpose: "" }], [{ path: "Dockerfile", purpose: "" }]]),
      tests_to_change: pick([[], [], [OLD_TEST]]),
      parts: pick([[], [{ persona: "frontend", depends_on: ["backend"], scenarios: ["t1"] }]]),
      open_question: pick([null, null, "Which?"]),
    });
  const trouble = pick([
    ...Array(12),
    { code: "model-outage", retry: true },
    { code: "model-auth" },
    { code: "malformed-output" },
  ]);
  if (trouble) return { outcome: { kind: "failed", failure: { message: "Trouble", ...trouble } } };
  const answers = {
    map() {
      const brought = input.bring && { head: commit, patch: input.bring.patch, conflicts: [] };
      return done({
        branch: "main",
        facts: { ...facts, commit: pick(["a", "b"]).repeat(40) },
        conventions: "",
        brought,
      });
    },
    recall: () => done({ notes: "", antipatterns: "", history: "", memory: {}, forbidden_patterns: [] }),
    triage: () =>
      done({
        flow: pick(["feature", "feature", "refactor"]),
        size: pick(["small", "large"]),
        team: pick([false, true]),
        principal: pick([false, false, true]),
      }),
    baseline: () => done({ passed: 1, failed: 0, not_run: 0, notes: "" }),
    research: () => done({ patterns: [], libraries: [], pitfalls: [], edge_cases: [] }),
    brief: () => done({}, { brief: brief() }),
    leave: () => done({ granted: pick([[], [OLD_TEST]]), note: "" }),
    decide: () => done({ decision: "", because: "", rejected: [] }),
    answer: () => done({ answer: "Because." }),
    reflect: () => done({}),
    publish: () => done({ commit }),
    develop() {
      const report = {
        brief: input.rules && toolsOf(task, step).includes("submit_brief") ? brief() : undefined,
        asks: pick([[], [], [], [{ of: "tech-lead", tests: [OLD_TEST] }]]),
      };
      return done(pick([...Array(8).fill({ patch: patchOf(pick(["x", "y", "z"])) }), { returned: "No" }]), report);
    },
    verify() {
      const [patch] = input.patches;
      const verdict = pick(["proven", "proven", "proven", "refused", "unproven"]);
      const findings = verdict === "refused" ? [{ code: pick(["check-failed", "out-of-scope"]), message: "No" }] : [];
      const survivors = pick([[], [{ file: "a", line: 1, original: "+", replacement: "-" }]]);
      return done({
        proof: proofOf(patch.tree, verdict, survivors),
        findings,
        needs_leave: [],
        submitted: patch,
        tested: patch,
      });
    },
    review: () =>
      done({
        findings: pick([[], [], [], [{ file: "a", line: 1, message: "Hm", action: pick(["add", "remove"]) }]]),
        resolutions: input.recheck?.map(() => ({ status: pick(["fixed", "refuted", "open"]), evidence: "Look" })),
      }),
  };
  return answers[step.skill]();
}

/** Runs a task with agents that answer in any order and a person who speaks at any time. */
function simulate(pick) {
  const start = {
    id: "00",
    tenant: "t",
    repo: "r",
    request: "Do it",
    team,
    skills,
    origin: {},
    settings: { approval: "risky", protected_paths: [OLD_TEST.file] },
  };
  let task = newTask(start, 0);
  const apply = (event) => {
    const before = JSON.stringify({ ...task, team: null, skills: null });
    const change = transition(task, event, 0);
    expect(JSON.stringify({ ...task, team: null, skills: null })).toBe(before);
    task = change.task;
  };
  const inFlight = new Map();
  let [published, guidance, reviewedWith] = [0, 0, 0];
  apply({ type: "slot", slot: "held" });
  for (let moves = 0; !isFinal(task.state); moves++) {
    expect(moves).toBeLessThan(1500);
    for (const { id } of openSteps(task).filter((step) => !inFlight.has(step.id))) {
      const seat = seatOf(task, stepById(task, id));
      apply({
        type: "begin",
        step: id,
        model: STEPS[stepById(task, id).skill].uses === "model" ? { id: seat, seat } : undefined,
      });
      const step = stepById(task, id);
      const input = STEPS[step.skill].input.parse(inputOf(task, step, ""));
      if (step.skill === "review" && !input.recheck) reviewedWith = task.corrections.length - guidance;
      if (step.skill === "publish") {
        const { proof, ledger } = input.task;
        expect(proof.tree).toBe(task.patch.tree);
        expect(proof.verdict === "proven" || (proof.verdict === "unproven" && task.draft_of === proof.tree)).toBe(true);
        expect(ledger.filter(({ status }) => status === "open")).toEqual([]);
        if (task.brief.files_to_create[0]?.path === "Dockerfile") expect(task.approved).toContain("Dockerfile");
        if (task.leave.some(({ why }) => why === OLD_TEST.why)) expect(task.approved).toContain(OLD_TEST.name);
        expect(reviewedWith).toBe(task.corrections.length - guidance);
      }
      inFlight.set(id, { step, result: StepResult.parse(answerTo(task, step, input, pick)) });
    }
    if (task.waits.length ? pick([true, !inFlight.size]) : pick([...Array(40).fill(false), true])) {
      const [text, before, waitingFor] = [pick(WORDS), task.corrections.length, task.waits[0]?.reason];
      const late = !waitingFor && [...inFlight.values()].some(({ step }) => step.skill === "publish");
      apply({ type: "message", text });
      if (text === "Use a map" && !late) expect(task.corrections).toHaveLength(before + 1);
      // What is said about open findings goes to their re-check; any other correction needs a whole review.
      if (waitingFor === "review") guidance += task.corrections.length - before;
      continue;
    }
    // A working task always has something in flight.
    expect(inFlight.size).toBeGreaterThan(0);
    const id = pick([...inFlight.keys()]);
    const { step, result } = inFlight.get(id);
    inFlight.delete(id);
    if (step.skill === "publish" && result.outcome.kind === "done") published++;
    apply({ type: "stepped", step, call: `${moves}`, result, duration_ms: 0 });
  }
  expect(published).toBe(task.state === "completed" ? 1 : 0);
  return TaskView.parse(viewOf(task));
}

test("whatever agents and people do, a task ends, and publishes once, only what was proven, reviewed and approved", async () => {
  const ended = [];
  await fc.assert(
    fc.property(fc.nat(), (seed) => {
      let drawn = 0;
      ended.push(
        simulate((options) => options[hash("md5", `${seed} ${drawn++}`, "buffer").readUInt32BE() % options.length]),
      );
    }),
    { seed: 7, numRuns: 60, endOnFailure: true },
  );
  expect(ended.filter(({ state }) => state === "completed").length).toBeGreaterThan(40);
});

import { hash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isFinal, TaskView } from "#core/schemas/task.ts";
import { STEPS } from "#core/steps/index.ts";
import { StepResult } from "#core/steps/turn.ts";
import { inputOf } from "../../durable-objects/task/machine/inputs.ts";
import { openSteps, stepById } from "../../durable-objects/task/machine/plan.ts";
import { transition } from "../../durable-objects/task/machine/transition.ts";
import { viewOf } from "../../durable-objects/task/machine/view.ts";
import { answerTo, beginning, OLD_TEST, startTask } from "./machine-support.ts";

const WORDS = ["approve", "retry", "defer", "publish", "allow", "Use a map", "Why?", "Ask the principal", "Use a team"];

/** Runs a task with agents that answer in any order and a person who speaks at any time. */
function simulate(pick) {
  let task = startTask();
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
      apply(beginning(task, id));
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

import { expect, test } from "vitest";
import { TeamBrief } from "#core/schemas/reports.ts";
import { StepResult } from "#core/steps/turn.ts";
import { inputOf } from "../../durable-objects/task/machine/inputs.ts";
import { openSteps, stepById } from "../../durable-objects/task/machine/plan.ts";
import { transition } from "../../durable-objects/task/machine/transition.ts";
import { BRIEF } from "../support/shop.ts";
import { answerTo, beginning, startTask } from "./machine-support.ts";

const briefWith = (fields) => ({ brief: TeamBrief.parse({ ...BRIEF, ...fields }) });
const refusal = (message) => ({ findings: [{ code: "check-failed", message }] });
const finding = (fields) => ({ findings: [{ file: "web/a.js", line: 1, message: "Wrong", ...fields }] });

/**
 * Runs a task whose agents all do well, but for `script`: by step id or skill, what to lay over each output in turn.
 * `say` is a person's message, by the id of the step that it comes after.
 */
function run(script, say = {}) {
  let { task } = transition(startTask(), { type: "slot", slot: "held" }, 0);
  const turns = [];
  for (let [next] = openSteps(task); next; [next] = openSteps(task)) {
    ({ task } = transition(task, beginning(task, next.id), 0));
    const step = stepById(task, next.id);
    const input = inputOf(task, step, "");
    const result = answerTo(task, step, input, ([first]) => first);
    const { brief = result.brief, ...output } = (script[step.id] ?? script[step.skill])?.shift() ?? {};
    if (step.skill === "develop") result.outcome.output.patch.tree = `tree ${turns.length}`;
    Object.assign(result.outcome.output, output);
    turns.push({ ...step, seat: step.talk?.seat, input });
    const event = { type: "stepped", step, call: "", result: StepResult.parse({ ...result, brief }), duration_ms: 0 };
    ({ task } = transition(task, event, 0));
    for (const text of say[step.id]?.splice(0) ?? []) ({ task } = transition(task, { type: "message", text }, 0));
  }
  const of = (skill) => turns.filter((turn) => turn.skill === skill);
  return { task, of, developers: of("develop").map(({ part, seat }) => [part, seat].join(" ").trim()) };
}

test.for([
  ["small", "junior-dev"],
  ["medium", "senior-dev"],
  ["large", "senior-dev"],
  ["architectural", "staff-engineer"],
])("%s work starts with the %s, and calls no principal", ([size, seat]) => {
  const { developers, of } = run({ triage: [{ size }] });
  expect(developers).toEqual([seat]);
  expect(of("decide")).toEqual([]);
});

test("a fix goes to the tier of its size, whatever failed before the review, and climbs from there", () => {
  const { task, developers } = run({
    triage: [{ team: true }],
    verify: [refusal("a"), refusal("b"), {}, refusal("c"), refusal("d")],
    "ux-lens": [finding({ size: "medium" })],
  });
  expect(task.state).toBe("completed");
  expect(developers).toEqual(["junior-dev", "junior-dev", "senior-dev", "senior-dev", "senior-dev", "staff-engineer"]);
});

test("a new plan after a small fix is built by the tier of the task's size", () => {
  const script = { triage: [{ team: true, size: "medium" }], "ux-lens": [finding({ size: "small" })] };
  const { developers } = run(script, { "security-lens": ["Use a map"] });
  expect(developers).toEqual(["senior-dev", "senior-dev"]);
});

test("one part's failures climb no other's tier, and a finding goes to the persona of its file", () => {
  const parts = [
    { persona: "backend", scenarios: ["t1"] },
    { persona: "frontend", depends_on: ["backend"] },
  ];
  const { developers, of } = run({
    triage: [{ team: true, size: "large" }],
    brief: [briefWith({ files_to_create: [{ path: "web/a.js", purpose: "" }], parts })],
    verify: [refusal("a"), refusal("b")],
    "ux-lens": [finding()],
  });
  expect(developers).toEqual([
    ...["backend senior-dev", "backend senior-dev", "backend staff-engineer"],
    ...["frontend senior-dev", "junior-dev"],
  ]);
  expect(of("develop").at(-1).input.personas.chosen).toBe("frontend");
});

test("a request for the principal leaves the Tech Lead its own question, and one more is reported", () => {
  const { task, of } = run({
    triage: [{ team: true, principal: true }],
    brief: ["Queue or log?", "Push or pull?"].map((open_question) => briefWith({ open_question })),
  });
  expect(of("decide").map(({ asked }) => asked.question)).toEqual([expect.any(String), "Queue or log?"]);
  expect(task).toMatchObject({ state: "completed", notices: [expect.stringContaining("Push or pull?")] });
});

test.for([
  ["Please ask the principal about the cache", 1],
  ["Don't ask the principal, use a map", 0],
  ["Round the principal of the loan", 0],
])("%j, said to a running task, calls the principal %i times", ([text, times]) => {
  const { task, of } = run({ decide: [{ decision: "No cache." }] }, { qa: [text] });
  expect(task.state).toBe("completed");
  expect(of("decide")).toHaveLength(times);
  expect(of("develop").at(-1).news.join().includes("No cache.")).toBe(times > 0);
});

test.for([
  ["Use a team", "map", "team"],
  ["This is bigger than it looked. Bring in the whole team.", "triage", "team"],
  ["Could you hand this to a team?", "solo-developer", "team"],
  ["use a team for this, and keep the cache", "qa", "team"],
  ["Don't use a team, keep the cache", "qa", "solo"],
  ["Use a team lookup", "qa", "solo"],
  ["Bring in the team's id", "qa", "solo"],
])("%j, said after the step %s, ends in a %s task", ([text, after, shape]) => {
  const { task, of } = run({}, { [after]: [text] });
  expect(task).toMatchObject({ state: "completed", decision: { shape } });
  expect(of("brief").map(({ input }) => JSON.stringify(input).includes(text))).toEqual(shape === "team" ? [true] : []);
  expect(of("review")).toHaveLength(shape === "team" ? 5 : 1);
});

test("a brief of too many files is promoted, and the Tech Lead hears what the principal decided", () => {
  const files_to_create = Array.from({ length: 10 }, (_, index) => ({ path: `${index}.js`, purpose: "" }));
  const { task, of } = run({
    triage: [{ principal: true }],
    decide: [{ decision: "No cache." }],
    "solo-developer": [briefWith({ files_to_create })],
  });
  expect(task).toMatchObject({ state: "completed", decision: { reasons: [expect.stringContaining("11 files")] } });
  expect(of("brief")[0].news.join()).toContain("No cache.");
});

test("the principal can overrule only the findings that conflict", () => {
  const { task } = run({
    triage: [{ team: true }],
    "ux-lens": [finding({ action: "add" })],
    "product-lens": [finding({ action: "remove", message: "Unwanted" })],
    "security-lens": [finding({ line: 9 })],
    decide: [{ because: "It was asked for.", overruled_findings: ["F2", "F3"] }],
  });
  expect(task.ledger.map(({ status }) => status)).toEqual(["fixed", "refuted", "fixed"]);
});

import { TeamBrief } from "#core/schemas/reports.ts";
import { STEPS } from "#core/steps/index.ts";
import { validateTeam } from "#core/team/validate.ts";
import { readSkills } from "../../cli/skills.ts";
import { seatOf } from "../../durable-objects/task/machine/attempts.ts";
import { toolsOf } from "../../durable-objects/task/machine/inputs.ts";
import { stepById } from "../../durable-objects/task/machine/plan.ts";
import { newTask } from "../../durable-objects/task/machine/transition.ts";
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
export const OLD_TEST = { file: "test/count.test.js", name: "counts", why: "" };

/** What an agent might answer, as `pick` chooses. */
export function answerTo(task, step, input, pick) {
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
    decide: () =>
      pick([
        done({ decision: "", because: "", rejected: [] }),
        { outcome: { kind: "continue" }, asks: [{ of: "explorer", question: "Where?" }] },
      ]),
    explore: () => done({ answer: "There.", places: [] }),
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

export function startTask() {
  const settings = { approval: "risky", protected_paths: [OLD_TEST.file] };
  return newTask({ id: "00", tenant: "t", repo: "r", request: "Do it", team, skills, origin: {}, settings }, 0);
}

/** The event that starts a step's turn, with each seat as a model of its own. */
export function beginning(task, id) {
  const step = stepById(task, id);
  const seat = seatOf(task, step);
  return { type: "begin", step: id, model: STEPS[step.skill].uses === "model" ? { id: seat, seat } : undefined };
}

import * as z from "zod";
import { PatchRef } from "../steps/contract.ts";
import { Mode, Usage } from "../steps/turn.ts";
import { Finding } from "./finding.ts";
import { Proof } from "./proof.ts";
import { CriterionAnswer, LedgerEntry, TeamBrief } from "./reports.ts";
import { Triage } from "./triage.ts";

export const TaskState = z.enum(["submitted", "working", "input-required", "completed", "failed", "canceled"]);
export type TaskState = z.infer<typeof TaskState>;

export const isFinal = (state: TaskState): boolean => ["completed", "failed", "canceled"].includes(state);

/** Nothing more happens unless a person acts. */
export const isSettled = (state: TaskState): boolean => isFinal(state) || state === "input-required";

/** Why a task waits for a person. */
export const WaitReason = z.enum([
  "clarification",
  "obstacle",
  "approval",
  "attempts",
  "review",
  "unproven",
  "cap",
  "failure",
]);
export type WaitReason = z.infer<typeof WaitReason>;

/** Where on a forge a task came from. */
export const Origin = z.object({
  /** The issue or pull request that holds the status comment. */
  thread: z.number().optional(),
  /** The A2A conversation that it belongs to. */
  context_id: z.string().optional(),
  /** The issue that the pull request closes. */
  issue: z.number().optional(),
  /** For a follow-up: the first task, whose budget, branch and pull request it shares. */
  follows: z
    .object({
      task_id: z.string(),
      branch: z.string(),
      pull_request: z.object({ url: z.string(), number: z.number() }),
    })
    .optional(),
});
export type Origin = z.infer<typeof Origin>;

export const TaskSummary = z.object({
  id: z.string(),
  repo: z.string(),
  title: z.string(),
  state: TaskState,
  phase: z.string(),
  branch: z.string().nullable(),
  pull_request_url: z.string().nullable(),
  waiting_for: WaitReason.nullable(),
  context_id: z.string().optional(),
  verdict: Proof.shape.verdict.nullable(),
  /** Recorded answers stood in for a model. */
  mock: z.boolean(),
  usage: Usage.extend({ calls: z.number() }),
  created_at: z.number(),
  updated_at: z.number(),
});
export type TaskSummary = z.infer<typeof TaskSummary>;

export const Attempt = z.object({
  step: z.string(),
  seat: z.string(),
  patch: PatchRef,
  findings: z.array(Finding),
  /** Whether it counts against the task's attempts. */
  charged: z.boolean(),
});
export type Attempt = z.infer<typeof Attempt>;

export const StepView = z.object({
  id: z.string(),
  member: z.string(),
  skill: z.string(),
  needs: z.array(z.string()),
  status: z.enum(["pending", "active", "done"]),
  persona: z.string().optional(),
  model: z.string().optional(),
  usd: z.number(),
  duration_ms: z.number(),
});

export const TaskView = TaskSummary.extend({
  tenant: z.string(),
  request: z.string(),
  /** What people said after the request. */
  corrections: z.array(z.string()),
  origin: Origin,
  question: z.string().nullable(),
  answer: z.string().nullable(),
  /** Why it failed. */
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  /** What the installation lacked, or could not deliver. */
  notices: z.array(z.string()),
  triage: Triage.nullable(),
  team: z
    .object({
      shape: z.string(),
      reasons: z.array(z.string()),
      edges: z.array(z.object({ from: z.string(), to: z.string(), kind: z.string(), carries: z.array(z.string()) })),
    })
    .nullable(),
  steps: z.array(StepView),
  /** Name to hash of the skills that its models were given. */
  skills: z.record(z.string(), z.string()),
  base: z.object({ branch: z.string(), commit: z.string() }).nullable(),
  brief: TeamBrief.nullable(),
  /** How often a brief was refused, returned or planned again. */
  briefs_sent_back: z.number(),
  attempts: z.array(Attempt),
  findings: z.array(Finding),
  /** The patch that `proof` is about. */
  patch: PatchRef.nullable(),
  proof: Proof.nullable(),
  ledger: z.array(LedgerEntry),
  criteria: z.array(CriterionAnswer.extend({ criterion: z.string(), lens: z.string() })),
  /** What agents noticed outside the brief. */
  backlog: z.array(z.string()),
  /** The pushed commit. */
  commit: z.string().nullable(),
  /** The `seq` of the newest event that this view reflects. */
  seq: z.number(),
});
export type TaskView = z.infer<typeof TaskView>;

export const Happening = z.discriminatedUnion("type", [
  /** `text` is the question, answer, failure or branch that goes with the state. */
  z.object({ type: z.literal("state"), state: TaskState, text: z.string() }),
  z.object({ type: z.literal("phase"), phase: z.string() }),
  /** The audit trail: who did what in one turn of a step. */
  z.object({
    type: z.literal("turn"),
    step: z.string(),
    member: z.string(),
    persona: z.string().optional(),
    call: Usage.extend({ mode: Mode, model: z.string() }).optional(),
    actions: z.array(z.object({ tool: z.string(), target: z.string() })),
    artifacts: z.array(z.object({ key: z.string(), kind: z.string() })),
    duration_ms: z.number(),
  }),
  z.object({ type: z.literal("findings"), findings: z.array(Finding) }),
  z.object({ type: z.literal("message"), author: z.enum(["person", "agentikas"]), text: z.string() }),
  z.object({ type: z.literal("notice"), text: z.string() }),
]);
export type Happening = z.infer<typeof Happening>;

export const TaskEvent = z.intersection(z.object({ seq: z.number(), at: z.number() }), Happening);
export type TaskEvent = z.infer<typeof TaskEvent>;

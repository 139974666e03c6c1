import type { Failure } from "#core/errors.ts";
import type { TestChange } from "#core/schemas/brief.ts";
import type { RepoFacts } from "#core/schemas/facts.ts";
import type { Finding } from "#core/schemas/finding.ts";
import type { Proof, TestRef } from "#core/schemas/proof.ts";
import type { LedgerEntry, Research, TeamBrief } from "#core/schemas/reports.ts";
import type { Attempt, Happening, Origin, TaskState, TaskSummary, TaskView, WaitReason } from "#core/schemas/task.ts";
import type { Triage } from "#core/schemas/triage.ts";
import type { PatchRef } from "#core/steps/contract.ts";
import type { StepName } from "#core/steps/index.ts";
import type { Recalled } from "#core/steps/learning.ts";
import type { Conversation, StepResult } from "#core/steps/turn.ts";
import type { Team } from "#core/team/schema.ts";
import type { Decision } from "#core/team/signals.ts";
import type { Approval } from "#core/tenants/repo-settings.ts";

/** One persona's share of a split task. */
export interface Part {
  persona: string;
  files: string[];
  scenarios: string[];
  /** The personas whose work it builds on, directly or not. */
  after: string[];
  patch?: PatchRef;
}

export interface Step {
  id: string;
  member: string;
  /** `ledger` is worked out here, with no agent. */
  skill: StepName | "ledger";
  needs: string[];
  /** The artifacts that its incoming edges carry. */
  carries: string[];
  status: "pending" | "active" | "done";
  /** Rises when the step is started over, so that a late result of the earlier run is known for what it is. */
  run: number;
  /** How often its current turn has been sent. */
  tries: number;
  not_before?: number;
  /** The task goes on without it if it fails. */
  optional?: boolean;
  /** It runs beside the task, also while that waits or after it has ended. */
  aside?: boolean;
  /** What its model must be told in this run, how much of that it has heard, and how much is on its way. */
  news: string[];
  heard: number;
  hearing: number;
  talk?: Conversation & { model: string; seat: string };
  /** Conversations started, which numbers the next. */
  talks: number;
  /** Conversations in this run that grew too long. */
  overflows?: number;
  /** The last call that was added to the usage. */
  paid?: string;
  seat?: string;
  /** How often it had failed when review findings picked its seat. */
  seated_after?: number;
  /** For a step that another called for: who did, and what it asks. */
  asked?: { by: string; question: string; tests?: TestChange[] };
  /** The persona of a part. */
  part?: string;
  /** An errand's own input, and the skills that it is given. */
  errand?: { input: unknown; skills: string[] };
  persona?: string;
  model?: string;
  usd: number;
  duration_ms: number;
}

export interface Wait {
  reason: WaitReason;
  question: string;
}

/** What a task starts from. It keeps its team and skills, whatever is edited while it runs. */
export interface NewTask {
  id: string;
  tenant: string;
  repo: string;
  request: string;
  team: Team;
  skills: Record<string, string>;
  settings: { approval: Approval; protected_paths: string[]; base_branch?: string; max_attempts?: number };
  origin: Origin;
  /** Replay the recording, whatever model is configured. */
  sample?: boolean;
  /** Known beforehand, so that no model is asked. */
  triage?: Triage;
  /** Instead of new work: merge the base into the branch that `origin` follows, and prove that again. */
  merge?: { brief: TeamBrief; tests: PatchRef["tests"] };
  /** Instead of a change: one step of a member's, kept off the board. */
  errand?: { member: string; skill: StepName; input: unknown; skills: string[]; seat?: string };
}

export interface Task extends NewTask {
  format: number;
  state: TaskState;
  phase: string;
  created_at: number;
  updated_at: number;
  /** The number of its newest event. */
  seq: number;
  slot: "none" | "queued" | "held";
  steps: Step[];
  /** The first is the one that a person is asked. */
  waits: Wait[];
  corrections: string[];
  /** How often each escalation or delegation has been taken. */
  taken: Record<string, number>;
  /** `live` is down, and the tenant's fallback has taken over. */
  fallback?: boolean;
  mock: boolean;
  usage: TaskSummary["usage"];
  used_skills: Record<string, string>;
  notices: string[];
  backlog: string[];

  base?: { branch: string; facts: RepoFacts };
  conventions?: string;
  recalled?: Recalled;
  baseline_notes?: string;
  /** A person has said to go on although nothing can be proven. */
  obstacles_accepted?: boolean;
  decision?: Decision;
  research?: Research;

  brief?: TeamBrief;
  /** The Tech Lead wrote the brief, so no developer may replace it. */
  lead_planned?: boolean;
  /** A person has spoken since the brief, so its author may replace it. */
  brief_open?: boolean;
  briefs_sent_back: number;
  /** The plan that a person last approved. */
  approved?: string;
  /** The old tests that may change. */
  leave: TestChange[];
  parts: Part[];

  patch?: PatchRef;
  attempts: Attempt[];
  /** How many charged attempts a person has already been asked about. */
  attempts_forgiven: number;
  /** What the last refused attempt changed without leave. */
  needs_leave: TestRef[];
  findings: Finding[];
  survivors_sent?: boolean;
  proven?: { proof: Proof; patch: PatchRef };
  ledger: LedgerEntry[];
  criteria: TaskView["criteria"];
  /** The member that re-checks the open findings, while it has yet to. */
  rechecker?: string;
  /** The member that re-checks them once a changed plan has had its whole review. */
  recheck_due?: string;
  /** The tree that the open findings were made about. */
  reviewed_tree?: string;
  /** The tree that a person agreed to publish unproven. */
  draft_of?: string;
  /** For a merge: the head of the branch, its first parent. */
  merged_head?: string;

  /** Publishing has begun, so the branch may exist. */
  maybe_pushed?: boolean;
  /** Branches that were given up after that, because a person changed the plan. */
  branches_left?: number;
  published?: { branch: string; commit: string; pull_request?: { url: string; number: number } };
  answer?: string;
  error?: Pick<Failure, "code" | "message">;
}

export type Event =
  | { type: "slot"; slot: Task["slot"] }
  | { type: "begin"; step: string; model?: { id: string; seat: string } }
  | {
      type: "stepped";
      step: Pick<Step, "id" | "member" | "run">;
      call: string;
      result: StepResult;
      duration_ms: number;
      can_fall_back?: boolean;
    }
  | { type: "message"; text: string }
  | { type: "cancel" }
  | { type: "notice"; text: string };

/** A transition in the making. Its `task` is a copy. */
export interface Change {
  task: Task;
  now: number;
  happenings: Happening[];
  /** Artifacts that the machine itself makes. */
  records: { kind: string; body: unknown }[];
  /** What to say to the person who caused it. Absent for a question, whose answer is yet to come. */
  reply?: string;
}

import * as z from "zod";
import { Failure } from "../errors.ts";
import { Scope } from "../runner/job.ts";
import { TestChange } from "../schemas/brief.ts";
import { Finding } from "../schemas/finding.ts";
import { TeamBrief } from "../schemas/reports.ts";
import { Price } from "../team/schema.ts";

export const Mode = z.enum(["live", "local", "mock"]);
export type Mode = z.infer<typeof Mode>;

/** Sent with each turn and never stored, so that agent Workers hold no key of their own. */
export const ModelChoice = z.object({
  mode: Mode,
  model: z.string(),
  url: z.string().optional(),
  api_key: z.string().optional(),
  context_tokens: z.number(),
  price: Price,
});
export type ModelChoice = z.infer<typeof ModelChoice>;

export const Usage = z.object({
  input_tokens: z.number(),
  cache_write_tokens: z.number(),
  cache_read_tokens: z.number(),
  output_tokens: z.number(),
  usd: z.number(),
});
export type Usage = z.infer<typeof Usage>;

/** Where a conversation stands. The Task object keeps it between turns; what was said is in R2. */
export const Conversation = z.object({
  id: z.string(),
  /** How many turns are stored. */
  turns: z.number(),
  /** The tool results and remarks that open the next message. */
  carry: z.array(z.unknown()),
  /** Unusable replies in a row. */
  strikes: z.number(),
  tokens: z.number(),
  /** The agent's own notes, such as what it has staged. They outlive a conversation that grew too long. */
  memo: z.record(z.string(), z.unknown()),
});
export type Conversation = z.infer<typeof Conversation>;

export const SkillRef = z.object({ name: z.string(), hash: z.string() });
export type SkillRef = z.infer<typeof SkillRef>;

export const Turn = z.object({
  conversation: Conversation,
  /** This turn was sent before, so its reply may already be stored. */
  repeat: z.boolean(),
  model: ModelChoice,
  /** The most that this call may cost. */
  allowance_usd: z.number(),
  skills: z.array(SkillRef),
  /** The member's scope and non-goals. */
  remit: z.string(),
  tools: z.array(z.string()),
  /** News for the model: failures, a person's words, a report that it asked for. */
  say: z.array(z.string()),
});
export type Turn = z.infer<typeof Turn>;

/** The data part of the A2A message that the Task object sends to an agent. */
export const StepRequest = z.object({
  skill: z.string(),
  scope: Scope,
  /** Names this run of the step, and so its artifacts. */
  step: z.string(),
  input: z.unknown(),
  turn: Turn.optional(),
});
export type StepRequest = z.infer<typeof StepRequest>;

export const Ask = z.discriminatedUnion("of", [
  z.object({ of: z.literal("explorer"), question: z.string() }),
  z.object({ of: z.literal("tech-lead"), tests: z.array(TestChange) }),
]);
export type Ask = z.infer<typeof Ask>;

/** What happened during a turn, besides its outcome. */
export const Report = z.object({
  conversation: Conversation.optional(),
  call: Usage.extend({ mode: Mode, model: z.string() }).optional(),
  /** A brief that passed its checks in this turn. */
  brief: TeamBrief.optional(),
  persona: z.string().optional(),
  findings: z.array(Finding).default([]),
  asks: z.array(Ask).default([]),
  backlog: z.array(z.string()).default([]),
  actions: z.array(z.object({ tool: z.string(), target: z.string() })).default([]),
  artifacts: z.array(z.object({ key: z.string(), kind: z.string() })).default([]),
});
export type Report = z.infer<typeof Report>;

export const Outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("done"), output: z.unknown() }),
  z.object({ kind: z.literal("continue") }),
  z.object({ kind: z.literal("failed"), failure: Failure }),
]);
export type Outcome = z.infer<typeof Outcome>;

export const StepResult = Report.extend({ outcome: Outcome });
export type StepResult = z.infer<typeof StepResult>;

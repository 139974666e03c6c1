import * as z from "zod";
import { TaskState } from "../schemas/task.ts";

// What the library's routes take and give.

export const LessonKind = z.enum(["adr", "antipattern", "skill-change"]);
export const LessonStatus = z.enum(["proposed", "accepted", "rejected"]);

/** Shorter text, or text of several lines, would stop honest patches or none. */
export const LiteralPattern = z
  .string()
  .trim()
  .regex(/^.{3,100}$/, "Use one line of 3 to 100 characters.");

export const Lesson = z.object({
  id: z.string(),
  kind: LessonKind,
  status: LessonStatus,
  /** Where the evidence is from. A skill change holds for all of the tenant's repositories. */
  repo: z.string(),
  title: z.string(),
  body: z.string(),
  evidence_artifacts: z.array(z.string()),
  /** Of an antipattern: literal text that no patch may add once it is accepted. */
  pattern: z.string().nullable(),
  /** Of a skill change: the skill's name, and a unified diff. */
  skill: z.string().nullable(),
  diff: z.string().nullable(),
  /** Of an accepted ADR: the task that writes it. */
  task_id: z.string().nullable(),
  created_at: z.number(),
  decided_at: z.number().nullable(),
});
export type Lesson = z.infer<typeof Lesson>;
export const LessonPage = z.object({ lessons: z.array(Lesson), cursor: z.string().nullable() });

export const PassResult = z.object({
  /** The ids of the new lessons. */
  proposed: z.array(z.string()),
  dropped: z.array(z.object({ title: z.string(), reason: z.string() })),
});
export type PassResult = z.infer<typeof PassResult>;

export const Pass = PassResult.extend({
  /** Null when nothing new recurs, so that no pass was needed. */
  task_id: z.string().nullable(),
  state: TaskState,
  error: z.object({ code: z.string(), message: z.string() }).nullable(),
  usd: z.number(),
});
export type Pass = z.infer<typeof Pass>;

export const MemoryText = z.object({
  text: z.string().trim().min(1).max(400),
  tags: z.array(z.string().trim().min(1).max(40)).max(8),
  files: z.array(z.string().trim().min(1).max(300)).max(4),
});

export const MemoryEntry = MemoryText.extend({
  id: z.string(),
  repo: z.string(),
  persona: z.string(),
  /** `retired` while none of its files exists. */
  status: z.enum(["active", "retired"]),
  /** `person` once a person has written or edited it. */
  author: z.enum(["model", "person"]),
  task_id: z.string().nullable(),
  created_at: z.number(),
});
export type MemoryEntry = z.infer<typeof MemoryEntry>;
export const MemoryPage = z.object({ memory: z.array(MemoryEntry), cursor: z.string().nullable() });

export const BacklogItem = z.object({
  id: z.string(),
  repo: z.string(),
  text: z.string(),
  status: z.enum(["open", "started", "dismissed"]),
  /** The tasks in which it was noticed. */
  noticed_in: z.array(z.string()),
  /** The task that it was started as. */
  task_id: z.string().nullable(),
  created_at: z.number(),
});
export type BacklogItem = z.infer<typeof BacklogItem>;
export const BacklogPage = z.object({ backlog: z.array(BacklogItem), cursor: z.string().nullable() });

/** Rates and means are null where their sample is empty. */
export const Measures = z.object({
  tasks: z.number(),
  /** Those of `tasks` that failed, were canceled or are stuck. */
  ended_badly: z.number(),
  first_attempt_pass_rate: z.number().nullable(),
  mean_attempts: z.number().nullable(),
  mean_briefs_sent_back: z.number().nullable(),
  /** Pull requests that were merged or closed: the sample of `merge_rate`. */
  decided: z.number(),
  merge_rate: z.number().nullable(),
  mean_usd: z.number().nullable(),
  /** Where it does worse than the version before it, by more than chance explains. */
  worse: z.array(z.string()),
});
export type Measures = z.infer<typeof Measures>;

export const SkillSummary = z.object({
  name: z.string(),
  hash: z.string(),
  /** The tenant's own version is in force, not the installation's. */
  customised: z.boolean(),
  measures: Measures,
});
export const SkillList = z.object({ skills: z.array(SkillSummary) });

export const SkillVersion = z.object({
  hash: z.string(),
  owner: z.enum(["installation", "tenant"]),
  note: z.string(),
  created_at: z.number(),
  in_force: z.boolean(),
  measures: Measures,
});
export type SkillVersion = z.infer<typeof SkillVersion>;

/** `hash` and `text` are of the version asked for, by default the one in force. `versions` is newest first. */
export const Skill = z.object({
  name: z.string(),
  hash: z.string(),
  text: z.string(),
  versions: z.array(SkillVersion),
});
export type Skill = z.infer<typeof Skill>;
export const SkillDiff = z.object({ from: z.string(), to: z.string(), diff: z.string() });

export const Reindexed = z.object({ indexed: z.number(), cursor: z.string().nullable() });
export type Reindexed = z.infer<typeof Reindexed>;

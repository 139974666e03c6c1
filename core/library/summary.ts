import * as z from "zod";
import { pathsOf } from "../schemas/brief.ts";
import { TaskState, type TaskView, WaitReason } from "../schemas/task.ts";
import { clip } from "../text.ts";

/** The artifact that a change task leaves each time it comes to rest. Skills are measured by the newest. */
export const Summary = z.object({
  seq: z.number(),
  state: TaskState,
  waiting_for: WaitReason.nullable(),
  request: z.string(),
  plan: z.string(),
  decisions: z.array(z.string()),
  files: z.array(z.string()),
  branch: z.string().nullable(),
  pull_request_url: z.string().nullable(),
  proof: z.string().nullable(),
  /** What people asked to change. */
  corrections: z.array(z.string()),
  brief_refusals: z.array(z.string()),
  briefs_sent_back: z.number(),
  /** Refused patches, and the one that then passed. */
  attempts: z.number(),
  passed_first: z.boolean(),
  usd: z.number(),
  skills: z.record(z.string(), z.string()),
});
export type Summary = z.infer<typeof Summary>;

const REQUEST_CHARS = 1500;
const MAX_LINES = 10;

const brieflyAll = (texts: string[]): string[] => texts.slice(-MAX_LINES).map((text) => clip(text, 400));

export function summarise(task: TaskView): Summary {
  const { seq, state, waiting_for, branch, pull_request_url, briefs_sent_back, skills, brief, proof } = task;
  const refused = task.attempts.filter(({ charged }) => charged).length;
  const passed = task.attempts.at(-1)?.charged === false;
  return {
    ...{ seq, state, waiting_for, branch, pull_request_url, skills },
    request: clip(task.request, REQUEST_CHARS),
    plan: clip(brief?.feature_summary ?? "", 400),
    decisions: brieflyAll(brief?.decisions ?? []),
    files: task.patch?.files.map(({ path }) => path) ?? (brief ? pathsOf(brief) : []),
    proof: proof && `${proof.verdict}: ${clip(proof.scenarios.map(({ name }) => name).join("; "), 400)}`,
    // A follow-up's request is itself a change that somebody asked for. An answer to a question is none.
    corrections: brieflyAll([
      ...(task.origin.follows ? [task.request] : []),
      ...task.corrections.filter((text) => !text.startsWith("Q: ")),
    ]),
    brief_refusals: brieflyAll(
      task.findings.filter(({ code }) => code === "brief-invalid").map(({ message }) => message),
    ),
    briefs_sent_back,
    attempts: refused + Number(passed),
    passed_first: passed && !refused,
    usd: task.usage.usd,
  };
}

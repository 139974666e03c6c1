import * as z from "zod";
import { PassResult } from "../library/schemas.ts";
import { Commit } from "../runner/job.ts";
import { TaskView } from "../schemas/task.ts";
import { contract } from "./contract.ts";

export const Recalled = z.object({
  /** For a developer: reflections on related tasks. */
  notes: z.string(),
  /** For whoever writes the brief. */
  antipatterns: z.string(),
  /** For whoever answers a question: related briefs and proofs, with links. */
  history: z.string(),
  /** By persona. */
  memory: z.record(z.string(), z.string()),
  forbidden_patterns: z.array(z.string()),
});
export type Recalled = z.infer<typeof Recalled>;

export const LEARNING = {
  recall: contract({
    agent: "librarian",
    uses: "nothing",
    description: "Finds what past tasks have taught about this one.",
    input: z.object({ request: z.string(), commit: Commit, public_url: z.string() }),
    output: Recalled,
  }),
  reflect: contract({
    agent: "librarian",
    uses: "model",
    description: "Records what a task taught, unless it went through cleanly.",
    input: z.object({ task: TaskView }),
    output: z.object({}),
  }),
  learn: contract({
    agent: "librarian",
    uses: "model",
    description: "Proposes lessons from what has recurred since the last pass.",
    input: z.object({}),
    output: PassResult,
  }),
};

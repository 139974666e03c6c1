import * as z from "zod";
import { Commit } from "../runner/job.ts";
import { TaskEvent, TaskView } from "../schemas/task.ts";
import { contract, PatchRef } from "./contract.ts";

export const PUBLISHING = {
  publish: contract({
    agent: "qa-tester",
    uses: "nothing",
    description: "Pushes the tested tree to the task's branch, and opens the pull request.",
    input: z.object({
      task: TaskView,
      commit: Commit,
      parents: z.array(Commit).optional(),
      base_branch: z.string(),
      branch: z.string(),
      patch: PatchRef,
      /** Where people reach this installation, for links. */
      public_url: z.string(),
    }),
    output: z.object({ commit: Commit, pull_request: z.object({ url: z.string(), number: z.number() }).optional() }),
  }),
  notify: contract({
    agent: "notifier",
    uses: "nothing",
    description: "Delivers a task's events. A failure that can be retried brings the same events again.",
    input: z.object({ task: TaskView, events: z.array(TaskEvent), public_url: z.string() }),
    /** `problems` are shown on the task. */
    output: z.object({ problems: z.array(z.string()) }),
  }),
};

import { TaskView } from "#core/schemas/task.ts";
import { authorise } from "../auth.ts";
import type { Call } from "../route.ts";

export type FrontCall = Pick<Call<unknown, unknown>, "env" | "c" | "tenant">;

/** One address takes questions and commands alike, so its route admits any key and each command asks again. */
export const requireWrite = ({ c }: FrontCall): Promise<unknown> => authorise(c, "write");

/** What another agent needs of a task. It pays for every token, so steps, attempts and the team are left out. */
export const Outcome = TaskView.pick({
  id: true,
  repo: true,
  state: true,
  phase: true,
  waiting_for: true,
  question: true,
  answer: true,
  error: true,
  branch: true,
  commit: true,
  pull_request_url: true,
  brief: true,
  proof: true,
  findings: true,
  notices: true,
  mock: true,
  usage: true,
});

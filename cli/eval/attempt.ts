import { setTimeout as sleep } from "node:timers/promises";
import { isFinal, isSettled, type TaskView, type WaitReason } from "#core/schemas/task.ts";
import type { Api } from "../api.ts";

/** What is said for the person who is not there. Any other wait leaves the task unresolved. */
const ANSWERS: Partial<Record<WaitReason, string>> = { approval: "approve", obstacle: "publish", unproven: "publish" };
const MAX_ANSWERS = 10;
const LONG_POLL_SECONDS = 120;
const REFLECTION_MS = 120_000;

export interface Conditions {
  /** Tier to model id, over those of `team.yaml`. */
  tiers: Record<string, string>;
  minutes: number;
}

export interface Attempt {
  /** As it ended, or as it was when it was given up. */
  task: TaskView;
  /** With what was spent after that. */
  usage: TaskView["usage"];
  seconds: number;
  /** The waits that were answered by rule. */
  answered: WaitReason[];
}

/** Reflection is paid for after a task has ended, and with it its event stream, so there is nothing to wait on. */
async function finalUsage(api: Api, path: string): Promise<TaskView["usage"]> {
  for (const deadline = Date.now() + REFLECTION_MS; ; await sleep(250)) {
    const { steps, usage } = await api.call<TaskView>("GET", path);
    if (Date.now() > deadline || steps.every(({ skill, status }) => skill !== "reflect" || status === "done"))
      return usage;
  }
}

/** Runs a request in a tenant of its own, so that nothing learned or cached from another task helps it. */
export async function attempt(
  api: Api,
  url: string,
  message: string,
  { tiers, minutes }: Conditions,
): Promise<Attempt> {
  const tenant = await api.call<{ id: string }>("POST", "/admin/tenants", { id: `eval-${crypto.randomUUID()}` });
  const base = `/t/${tenant.id}`;
  await api.call("PATCH", `${base}/settings`, { tiers });
  await api.call("PUT", `${base}/repos/project`, { url });

  const startedAt = Date.now();
  const secondsSoFar = (): number => (Date.now() - startedAt) / 1000;
  const { task_id } = await api.call<{ task_id: string }>("POST", `${base}/chat`, { message });
  const path = `${base}/tasks/${task_id}`;
  const answered: WaitReason[] = [];
  let task: TaskView;
  for (;;) {
    const wait = Math.max(Math.min(minutes * 60 - secondsSoFar(), LONG_POLL_SECONDS), 0);
    task = await api.call<TaskView>("GET", `${path}?wait=${wait.toFixed(3)}`);
    if (!isSettled(task.state) && wait > 0) continue;
    const reason = task.state === "input-required" ? task.waiting_for : null;
    if (!reason || !ANSWERS[reason] || answered.push(reason) > MAX_ANSWERS) break;
    await api.call("POST", `${base}/chat`, { task_id, message: ANSWERS[reason] });
  }
  const seconds = secondsSoFar();
  // It may have ended in this very moment, and then it spends no more anyway.
  if (!isFinal(task.state)) await api.call("POST", `${path}/cancel`).catch(() => undefined);
  const usage = await finalUsage(api, path);
  // Frees the disk that its installed dependencies take.
  await api.call("DELETE", `${base}/repos/project`);
  return { task, usage, seconds, answered };
}

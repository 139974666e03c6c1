import { AgentikasError } from "#core/errors.ts";
import type { TaskSummary, TaskView } from "#core/schemas/task.ts";
import { dollars, plural } from "#core/text.ts";
import type { Api } from "../api.ts";
import { connectTenant } from "../connect.ts";
import { describeTask } from "../report.ts";
import { type Options, print, table } from "./output.ts";

interface TaskPage {
  tasks: TaskSummary[];
  cursor: string | null;
}

const taskPath = (base: string, id: string): string => `${base}/tasks/${encodeURIComponent(id)}`;

export async function list(options: Options & { state?: string; limit: string }): Promise<void> {
  const { api, base } = await connectTenant(options);
  const { limit, state } = options;
  const query = new URLSearchParams({ limit, ...(state && { state }) });
  const { tasks, cursor } = await api.call<TaskPage>("GET", `${base}/tasks?${query}`);
  const rows = tasks.map(({ id, state, waiting_for, usage, repo, title }) => [
    ...[id, waiting_for ? `${state} (${waiting_for})` : state],
    ...[dollars(usage.usd), repo, title],
  ]);
  print(options, tasks, table([["TASK", "STATE", "COST", "REPOSITORY", "TITLE"], ...rows]));
  if (cursor) console.error("There are older ones. Raise --limit, or narrow the list with --state.");
}

export async function show(id: string, options: Options): Promise<void> {
  const { api, base } = await connectTenant(options);
  const task = await api.call<TaskView>("GET", taskPath(base, id));
  const head = [`${task.title} (${task.state})`, task.question].filter(Boolean).join("\n");
  print(options, task, `${head}\n\n${describeTask({ ...task, question: null })}`);
}

export async function cancel(id: string, options: Options): Promise<void> {
  const { api, base } = await connectTenant(options);
  print(options, await api.call("POST", `${taskPath(base, id)}/cancel`), `Canceled ${id}.`);
}

/** The tasks that a cap or a suspension holds, oldest first, so that they keep their order in the queue. */
export async function heldTasks(api: Api, base: string): Promise<TaskView[]> {
  const held: TaskView[] = [];
  for await (const { tasks } of api.pages<TaskPage>(`${base}/tasks`, { state: "input-required" }))
    for (const { id, waiting_for } of tasks)
      if (waiting_for === "cap") held.push(await api.call<TaskView>("GET", taskPath(base, id)));
  return held.filter(({ waiting_for }) => waiting_for === "cap").reverse();
}

export async function resumeEach(api: Api, base: string, tasks: TaskView[]): Promise<void> {
  for (const { id } of tasks) await api.call("POST", `${base}/chat`, { task_id: id, message: "resume" });
}

export async function resume(ids: string[], options: Options & { all?: boolean }): Promise<void> {
  if (Boolean(options.all) === ids.length > 0)
    throw new AgentikasError(
      "bad-setting",
      "Give either the ids of tasks, or --all for every task that waits at a cap.",
    );
  const { api, base } = await connectTenant(options);
  const tasks = options.all
    ? await heldTasks(api, base)
    : await Promise.all([...new Set(ids)].map((id) => api.call<TaskView>("GET", taskPath(base, id))));
  // Any other task would take the word for the answer to its question.
  const other = tasks.find(({ waiting_for }) => waiting_for !== "cap" && waiting_for !== "failure");
  if (other) {
    const status = other.waiting_for ? `needs an answer (${other.waiting_for})` : `is ${other.state}`;
    throw new AgentikasError("conflict", `${other.id} waits at no cap: it ${status}. Nothing was resumed.`);
  }
  await resumeEach(api, base, tasks);
  const resumed = tasks.map(({ id }) => id);
  print(options, { resumed }, `Resumed ${plural(tasks.length, "task")}. One that is still at a cap will wait again.`);
}

import { sendStep } from "#core/a2a/client.ts";
import { AgentikasError } from "#core/errors.ts";
import { recordBacklog } from "#core/library/backlog.ts";
import { isSettled, type TaskEvent } from "#core/schemas/task.ts";
import { STEPS } from "#core/steps/index.ts";
import { putArtifact, taskKey } from "#core/storage/artifacts.ts";
import { agentBinding, type ObjectsEnv } from "./env.ts";
import type { Task } from "./machine/state.ts";
import { summaryOf, viewOf } from "./machine/view.ts";
import type { TaskStore } from "./store.ts";

/** Takes events that are already stored, perhaps more than once, and gives notices for the task. */
export type Listener = (env: ObjectsEnv, task: Task, events: TaskEvent[], store: TaskStore) => Promise<string[]>;

export function indexTask(env: ObjectsEnv, task: Task): D1PreparedStatement {
  const { tenant, id, repo, state, seq, created_at, updated_at } = task;
  return env.RECORDS.prepare(
    `INSERT INTO tasks (tenant, id, kind, repo, state, summary, version, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET state = excluded.state, summary = excluded.summary, version = excluded.version, updated_at = excluded.updated_at
     WHERE excluded.version > version`,
  ).bind(
    tenant,
    id,
    task.errand ? "errand" : "request",
    repo,
    state,
    JSON.stringify(summaryOf(task)),
    seq,
    created_at,
    updated_at,
  );
}

function rowsFor(env: ObjectsEnv, task: Task, event: TaskEvent): D1PreparedStatement[] {
  const id = `${task.id}.${String(event.seq).padStart(6, "0")}`;
  const chat = (author: string, text: string): D1PreparedStatement[] => [
    env.RECORDS.prepare("INSERT OR IGNORE INTO chat_messages VALUES (?, ?, ?, ?, ?, ?)").bind(
      task.tenant,
      id,
      task.id,
      author,
      text,
      event.at,
    ),
  ];
  if (event.type === "message") return chat(event.author, event.text);
  if (event.type === "state" && isSettled(event.state) && !task.errand) return chat("agentikas", event.text);
  if (event.type !== "turn" || !event.call) return [];
  const { model, input_tokens, cache_write_tokens, cache_read_tokens, output_tokens, usd } = event.call;
  return [
    env.RECORDS.prepare("INSERT OR IGNORE INTO model_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").bind(
      ...[task.tenant, id, task.id, event.member, model],
      ...[input_tokens, cache_write_tokens, cache_read_tokens, output_tokens, usd, event.at],
    ),
  ];
}

/** Keeps the task list, the chat history, usage and the machine's own artifacts. */
const records: Listener = async (env, task, events, store) => {
  const { tenant, repo, id } = task;
  await Promise.all([
    env.RECORDS.batch([indexTask(env, task), ...events.flatMap((event) => rowsFor(env, task, event))]),
    isSettled(task.state) && recordBacklog(env, task),
    ...store.records().map(async ([name, { kind, body }]) => {
      const key = taskKey(id, kind, `${name.split(":").slice(1).map(Number).join(".")}.json`);
      const skills = { "team.yaml": task.skills["team.yaml"] ?? "" };
      await putArtifact(env, { tenant, repo, task_id: id, key, kind, step: kind, model: null, skills }, body);
      store.dropRecord(name);
    }),
  ]);
  return [];
};

const notifier: Listener = async (env, task, all) => {
  const events = all.filter(({ type }) => type === "state" || type === "phase" || type === "message");
  if (!events.length || task.errand) return [];
  const { outcome } = await sendStep(agentBinding(env, "notifier"), "notifier", {
    skill: "notify",
    step: "notify",
    scope: { tenant: task.tenant, repo: task.repo, task: task.id },
    input: { task: viewOf(task), events, public_url: env.AGENTIKAS_PUBLIC_URL ?? "" },
  });
  if (outcome.kind === "failed") throw AgentikasError.from(outcome.failure);
  return outcome.kind === "done" ? STEPS.notify.output.parse(outcome.output).problems : [];
};

export const LISTENERS = { records, notifier };

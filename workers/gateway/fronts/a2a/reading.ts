import { type ListTasksRequest, type ListTasksResponse, type Task, taskStateToJSON } from "@a2a-js/sdk";
import * as z from "zod";
import { type TaskEvent, TaskState, type TaskSummary, type TaskView } from "#core/schemas/task.ts";
import { taskObject } from "../../../../durable-objects/task/env.ts";
import { pageOf, parse, positionOf } from "../../route.ts";
import { found, getTask } from "../../tasks.ts";
import type { FrontCall } from "../front.ts";
import { taskOf, wireState } from "./shapes.ts";

/** Each wait is a subrequest. A client that is cut off subscribes again. */
const MAX_WAITS = 900;
const WAIT_MS = 60_000;

export const HistoryLength = z.int().nonnegative().optional();

/** A task's events after `seq`, as they happen, for as long as the caller reads on. */
export async function* eventsAfter({ env, tenant }: FrontCall, id: string, seq: number): AsyncGenerator<TaskEvent> {
  for (let seen = seq, waits = 0; waits < MAX_WAITS; waits++) {
    const { events } = found(id, await taskObject(env, tenant.id, id).events(seen, WAIT_MS));
    yield* events as TaskEvent[];
    seen += events.length;
  }
}

export async function pastEvents(call: FrontCall, { id, seq }: TaskView): Promise<TaskEvent[]> {
  const events: TaskEvent[] = [];
  if (seq > 0) for await (const event of eventsAfter(call, id, 0)) if (events.push(event) >= seq) break;
  return events;
}

export const wholeTask = async (call: FrontCall, view: TaskView, historyLength?: number): Promise<Task> =>
  taskOf(view, { view, events: await pastEvents(call, view), historyLength });

const STATES = new Map(TaskState.options.map((state) => [wireState(state), state]));

const Listing = z.object({
  contextId: z.string(),
  status: z.int().nonnegative("That is not a task state.").transform(taskStateToJSON),
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: z.string(),
  historyLength: HistoryLength,
  statusTimestampAfter: z.iso.datetime({ offset: true }).transform(Date.parse).default(0),
  includeArtifacts: z.boolean().default(false),
});

const MATCHING = `FROM tasks WHERE tenant = ?1 AND kind = 'request' AND updated_at >= ?2 AND (?3 = '' OR state = ?3)
  AND (?4 = '' OR coalesce(summary ->> 'context_id', id) = ?4)`;

/** A2A orders by the last change and counts the total, which the HTTP interface's list does not. */
export async function listTasks(call: FrontCall, request: ListTasksRequest): Promise<ListTasksResponse> {
  const { env, tenant } = call;
  const { contextId, status, pageSize, pageToken, historyLength, statusTimestampAfter, includeArtifacts } = parse(
    Listing,
    request,
  );
  const state = request.status ? (STATES.get(status) ?? status) : "";
  const filter = [tenant.id, statusTimestampAfter, state, contextId];
  const [totalSize, { results }] = await Promise.all([
    env.RECORDS.prepare(`SELECT count(*) AS total ${MATCHING}`)
      .bind(...filter)
      .first<number>("total"),
    env.RECORDS.prepare(
      `SELECT id, updated_at AS created_at, summary ${MATCHING} AND (updated_at, id) < (?5, ?6)
       ORDER BY updated_at DESC, id DESC LIMIT ?7`,
    )
      .bind(...filter, ...positionOf(pageToken), pageSize + 1)
      .all<{ id: string; created_at: number; summary: string }>(),
  ]);
  const { rows, cursor } = pageOf(results, pageSize);
  const tasks = rows.map(async ({ id, summary }) => {
    if (!includeArtifacts && !historyLength) return taskOf(JSON.parse(summary) as TaskSummary, {});
    const task = await wholeTask(call, await getTask(env, tenant.id, id), historyLength ?? 0);
    return includeArtifacts ? task : { ...task, artifacts: [] };
  });
  return { tasks: await Promise.all(tasks), nextPageToken: cursor ?? "", pageSize, totalSize: totalSize ?? 0 };
}

import { streamSSE } from "hono/streaming";
import * as z from "zod";
import type { RecordsEnv } from "#core/env.ts";
import { isFinal, TaskState, TaskSummary, TaskView } from "#core/schemas/task.ts";
import { taskObject } from "../../../durable-objects/task/env.ts";
import { Page, pageOf, parse, positionOf, route } from "../route.ts";
import { cancelTask, found, getTask, settledTask } from "../tasks.ts";

const KEEP_ALIVE_MS = 15_000;
/** Each wait is a subrequest. A client that is cut off resumes with Last-Event-ID. */
const MAX_WAITS = 900;

const Seq = z.coerce.number().int().nonnegative().default(0);
const TaskQuery = Page.extend({ state: TaskState.optional() });

export async function listTasks(
  env: RecordsEnv,
  tenant: string,
  { state, cursor, limit }: z.infer<typeof TaskQuery>,
): Promise<{ tasks: TaskSummary[]; cursor: string | null }> {
  const { results } = await env.RECORDS.prepare(
    `SELECT summary FROM tasks WHERE tenant = ? AND kind = 'request' ${state ? "AND state = ?" : ""} AND (created_at, id) < (?, ?)
     ORDER BY created_at DESC, id DESC LIMIT ?`,
  )
    .bind(tenant, ...(state ? [state] : []), ...positionOf(cursor), limit + 1)
    .all<{ summary: string }>();
  const page = pageOf<TaskSummary>(
    results.map(({ summary }) => JSON.parse(summary)),
    limit,
  );
  return { tasks: page.rows, cursor: page.cursor };
}

export const TASK_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/tasks",
    access: "read",
    summary: "The tenant's tasks, newest first",
    query: TaskQuery,
    response: z.object({ tasks: z.array(TaskSummary), cursor: z.string().nullable() }),
    handle: ({ env, tenant, query }) => listTasks(env, tenant.id, query),
  }),
  route({
    method: "GET",
    path: "/t/:tenant/tasks/:id",
    access: "read",
    summary: "One task. With wait, once it has ended or needs a person, or after that many seconds",
    query: z.object({ wait: z.coerce.number().min(0).max(300).optional() }),
    response: TaskView,
    handle: ({ env, tenant, param, query: { wait } }) =>
      wait ? settledTask(env, tenant.id, param("id"), wait * 1000) : getTask(env, tenant.id, param("id")),
  }),
  route({
    method: "GET",
    path: "/t/:tenant/tasks/:id/events",
    access: "read",
    summary: "The task's events as server-sent events, from Last-Event-ID or after, until it ends",
    query: z.object({ after: Seq }),
    async handle({ env, c, tenant, param, query }) {
      const id = param("id");
      const object = taskObject(env, tenant.id, id);
      let seq = parse(Seq, c.req.header("last-event-id") ?? query.after);
      let page = found(id, await object.events(seq, 0));
      // Tells an EventSource not to connect again.
      if (isFinal(page.state) && !page.events.length) return c.body(null, 204);
      // The local proxy would otherwise compress, and so buffer, the stream.
      c.header("content-encoding", "identity");
      return streamSSE(c, async (stream) => {
        for (let waits = 0; waits < MAX_WAITS && !stream.aborted; waits++) {
          for (const event of page.events)
            await stream.writeSSE({ id: String(event.seq), data: JSON.stringify(event) });
          if (!page.events.length && isFinal(page.state)) return;
          if (!page.events.length) await stream.write(": waiting\n\n");
          seq += page.events.length;
          page = found(id, await object.events(seq, isFinal(page.state) ? 0 : KEEP_ALIVE_MS));
        }
      });
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/tasks/:id/cancel",
    access: "write",
    summary: "Cancel a task. Its artifacts are kept",
    response: TaskView,
    handle: ({ env, tenant, param }) => cancelTask(env, tenant.id, param("id")),
  }),
];

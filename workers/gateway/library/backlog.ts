import { BACKLOG } from "#core/library/records.ts";
import { BacklogItem, BacklogPage } from "#core/library/schemas.ts";
import { Page, route } from "../route.ts";
import { startTask } from "../tasks.ts";
import { pageFrom } from "./shelves.ts";

export const BACKLOG_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/backlog",
    access: "read",
    summary: "What agents noticed outside their briefs, newest first",
    query: Page.extend(BacklogItem.pick({ repo: true, status: true }).partial().shape),
    response: BacklogPage,
    handle: (call) => pageFrom(BACKLOG, call, "backlog"),
  }),
  route({
    method: "POST",
    path: "/t/:tenant/backlog/:id/start",
    access: "write",
    summary: "Start a backlog item as a task, once",
    response: BacklogItem,
    async handle({ env, tenant, param }) {
      const { id, repo, text } = await BACKLOG.get(env, tenant.id, param("id"));
      const { task_id } = await startTask(env, tenant, { request: `Fix this: ${text}`, repo, key: `backlog ${id}` });
      await BACKLOG.update(env, tenant.id, { id }, { status: "started", task_id }).run();
      return BACKLOG.get(env, tenant.id, id);
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/backlog/:id/dismiss",
    access: "write",
    summary: "Dismiss a backlog item; noticing it again does not bring it back",
    response: BacklogItem,
    async handle({ env, tenant, param }) {
      await BACKLOG.update(env, tenant.id, { id: param("id") }, { status: "dismissed" }).run();
      return BACKLOG.get(env, tenant.id, param("id"));
    },
  }),
];

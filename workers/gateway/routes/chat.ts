import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { SAMPLE_REQUEST } from "#core/models/mock.ts";
import { RepoSettings } from "#core/tenants/repo-settings.ts";
import { saveRepo } from "#core/tenants/repos.ts";
import { Page, pageOf, positionOf, route } from "../route.ts";
import { Message, sayToTask, startTask } from "../tasks.ts";

/** Were a misspelt `task_id` ignored, a reply would start a task of its own. */
const Said = z
  .looseObject({ message: Message, repo: z.string().nullish(), task_id: z.string().max(100).nullish() })
  .refine(
    ({ repo, task_id, ...others }) => !Object.keys(others).some((name) => /^(task|repo)/i.test(name)),
    "Name a task as task_id, and a repository as repo.",
  );
const Reply = z.object({ task_id: z.string(), reply: z.string() });
const ChatMessage = z.object({
  id: z.string(),
  task_id: z.string(),
  author: z.enum(["person", "agentikas"]),
  text: z.string(),
  created_at: z.number(),
});

export const CHAT_ROUTES = [
  route({
    method: "POST",
    path: "/t/:tenant/chat",
    access: "write",
    summary: "Start a task or, with task_id, answer, approve, steer, cancel or ask about one",
    body: Said,
    response: Reply,
    async handle({ env, c, tenant, body: { message, repo, task_id } }) {
      const key = c.req.header("idempotency-key");
      if (task_id) return { task_id, reply: await sayToTask(env, tenant.id, task_id, message, key) };
      return startTask(env, tenant, { request: message, repo: repo ?? undefined, key: key && `chat ${key}` });
    },
  }),
  route({
    method: "GET",
    path: "/t/:tenant/chat",
    access: "read",
    summary: "The chat's history, newest first",
    query: Page,
    response: z.object({ messages: z.array(ChatMessage), cursor: z.string().nullable() }),
    async handle({ env, tenant, query }) {
      const { results } = await env.RECORDS.prepare(
        `SELECT id, task_id, author, text, created_at FROM chat_messages WHERE tenant = ? AND (created_at, id) < (?, ?)
         ORDER BY created_at DESC, id DESC LIMIT ?`,
      )
        .bind(tenant.id, ...positionOf(query.cursor), query.limit + 1)
        .all<z.infer<typeof ChatMessage>>();
      const { rows, cursor } = pageOf(results, query.limit);
      return { messages: rows, cursor };
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/sample",
    access: "write",
    summary: "Run the bundled sample with recorded model answers",
    response: Reply,
    async handle({ env, tenant }) {
      const url = env.AGENTIKAS_SAMPLE_URL;
      if (!url)
        throw new AgentikasError(
          "not-found",
          "This installation has no sample. Run `agentikas demo` on your own machine.",
        );
      const name = "agentikas-sample";
      await saveRepo(env, { ...RepoSettings.parse({ url }), tenant: tenant.id, name, trusted: true });
      return startTask(env, tenant, { request: SAMPLE_REQUEST, repo: name, sample: true });
    },
  }),
];

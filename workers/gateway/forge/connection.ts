import * as z from "zod";
import { failureOf } from "#core/errors.ts";
import { forgeOf } from "#core/forge/connect.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import { route } from "../route.ts";

const Connection = z.object({
  webhook_url: z.string(),
  problems: z.array(z.string()),
  /** Deliveries that could not be acted on yet. */
  waiting: z.array(z.object({ thread: z.number(), tries: z.number(), problem: z.string().nullable() })),
});

export const CONNECTION_ROUTE = route({
  method: "GET",
  path: "/t/:tenant/repos/:name/connection",
  access: "read",
  summary: "Try a repository's forge credential, and list the deliveries that are waiting",
  response: Connection,
  async handle({ env, c, tenant, param }): Promise<z.infer<typeof Connection>> {
    const repo = await loadRepo(env, tenant.id, param("name"));
    const problems = await forgeOf(repo)
      .shortcomings()
      .catch((error: unknown) => [failureOf(error).message]);
    if (!repo.webhook_secret) problems.push("There is no webhook_secret, so every webhook is refused.");
    const { results: waiting } = await env.RECORDS.prepare(
      "SELECT thread, tries, problem FROM forge_events WHERE tenant = ? AND repo = ? AND event IS NOT NULL ORDER BY rowid LIMIT 100",
    )
      .bind(tenant.id, repo.name)
      .all<z.infer<typeof Connection>["waiting"][number]>();
    const webhook_url = new URL(`/t/${tenant.id}/webhooks/${repo.forge?.kind}`, env.AGENTIKAS_PUBLIC_URL || c.req.url)
      .href;
    return { webhook_url, problems, waiting };
  },
});

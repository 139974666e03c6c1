import { createHmac, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { ForgeSettings } from "#core/tenants/repo-settings.ts";
import { loadRepo, type Repo } from "#core/tenants/repos.ts";
import type { Env } from "../env.ts";
import { parse, type Route, route } from "../route.ts";
import { type Delivery, EVENTS, type ForgeEvent, Payload, readDelivery } from "./events.ts";
import { drain, enqueue } from "./inbox.ts";
import { latestTask } from "./threads.ts";
import { mayMention } from "./words.ts";

type Kind = ForgeSettings["kind"];

const header = (headers: Headers, ...names: string[]): string =>
  names.map((name) => headers.get(name)).find(Boolean) ?? "";

/** The tenant's repositories whose secret made the signature. */
async function signers(
  env: Env,
  tenant: string,
  kind: Kind,
  headers: Headers,
  signed: (Buffer | string)[],
): Promise<Repo[]> {
  const hex = header(headers, "x-hub-signature-256", "x-gitea-signature", "x-forgejo-signature").replace("sha256=", "");
  if (!/^[0-9a-f]{64}$/i.test(hex)) return [];
  const { results } = await env.RECORDS.prepare(
    "SELECT name FROM repos WHERE tenant = ? AND settings ->> '$.forge.kind' = ? ORDER BY name",
  )
    .bind(tenant, kind)
    .all<{ name: string }>();
  const repos = await Promise.all(results.map(({ name }) => loadRepo(env, tenant, name)));
  const signs = (secret: string): boolean =>
    signed.some((bytes) =>
      timingSafeEqual(createHmac("sha256", secret).update(bytes).digest(), Buffer.from(hex, "hex")),
    );
  return [...Map.groupBy(repos, (repo) => repo.webhook_secret)].flatMap(([secret, sharing]) =>
    secret && signs(secret) ? sharing : [],
  );
}

function payloadOf(text: string): Payload {
  try {
    return parse(Payload, JSON.parse(text));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new AgentikasError("invalid-json", `The payload is not valid JSON: ${error.message}`);
  }
}

/** What the delivery asks of us, by thread. Only our own records are read, so that the forge is answered at once. */
async function workIn(
  env: Env,
  repo: Repo,
  { said, look }: Delivery,
): Promise<{ thread: number; event: ForgeEvent }[]> {
  const work = [];
  if (said) {
    // Words with no mention count only as the answer to what was being asked when they were written.
    const isAside = said.event.kind === "comment" && !mayMention(said.event.text);
    if (!isAside || (await latestTask({ env, repo, number: said.thread }))?.state === "input-required") work.push(said);
  }
  if (!look) return work;
  const { results } = await env.RECORDS.prepare(
    `SELECT number FROM forge_pulls WHERE tenant = ? AND repo = ? AND ${look.by} = ? ${look.by === "number" ? "" : "AND state = 'open'"}`,
  )
    .bind(repo.tenant, repo.name, look.value)
    .all<{ number: number }>();
  const event: ForgeEvent = { kind: "look", base_moved: look.by === "base_branch" || undefined };
  return [...work, ...results.map(({ number }) => ({ thread: number, event }))];
}

const webhook = (kind: Kind): Route =>
  route({
    method: "POST",
    path: `/t/:tenant/webhooks/${kind}`,
    access: "public",
    summary: `A webhook of ${kind === "github" ? "GitHub" : "Gitea or Forgejo"}, signed with the repository's webhook_secret`,
    response: z.object({ accepted: z.boolean() }),
    maxBodyBytes: LIMITS.webhookBytes,
    async handle({ env, c, param }) {
      const { headers } = c.req.raw;
      const bytes = Buffer.from(await c.req.arrayBuffer());
      const isForm = headers.get("content-type")?.includes("x-www-form-urlencoded");
      const field = isForm ? new URLSearchParams(bytes.toString()).get("payload") : null;
      // Of a form, GitHub signs the body and Gitea the field.
      const repos = await signers(
        env,
        param("tenant"),
        kind,
        headers,
        kind === "gitea" && field ? [bytes, field] : [bytes],
      );
      if (!repos.length)
        throw new AgentikasError(
          "unauthorized",
          "The signature does not match. Give the webhook the repository's webhook_secret.",
        );
      if (!EVENTS.test(header(headers, "x-gitea-event", "x-forgejo-event", "x-github-event")))
        return { accepted: false };

      const payload = payloadOf(field ?? bytes.toString());
      const fullName = payload.repository?.full_name.toLowerCase();
      const repo = repos.find(({ forge }) => forge?.repository.toLowerCase() === fullName);
      const work = repo ? await workIn(env, repo, readDelivery(payload)) : [];
      if (!repo || !work.length) return { accepted: false };
      const place = { tenant: repo.tenant, repo: repo.name };
      await env.RECORDS.batch(work.map(({ thread, event }) => enqueue(env, { ...place, thread }, event)));
      for (const thread of new Set(work.map((item) => item.thread)))
        c.executionCtx.waitUntil(drain(env, { ...place, thread }));
      return c.json({ accepted: true }, 202);
    },
  });

export const WEBHOOK_ROUTES = [webhook("github"), webhook("gitea")];

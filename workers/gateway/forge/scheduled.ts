import pLimit from "p-limit";
import { failureOf } from "#core/errors.ts";
import { redeliverFailed } from "#core/forge/github-app.ts";
import { log } from "#core/log.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import type { Env } from "../env.ts";
import { drain, enqueue, type Lane } from "./inbox.ts";

const DAY_MS = 86_400_000;
const RETRY_FOR_MS = 3 * DAY_MS;
const REMEMBER_FOR_MS = 90 * DAY_MS;
/** Keeps a sweep within a Worker's limit on calls. Those that have waited longest go first. */
const PER_SWEEP = 40;
const AT_ONCE = 5;

const REGISTERED = "(tenant, repo) IN (SELECT tenant, name FROM repos WHERE settings ->> 'forge' IS NOT NULL)";

/** Makes up for what webhooks missed: deliveries that never came, and those that could not be acted on. */
export async function sweepForges(env: Env): Promise<void> {
  const now = Date.now();
  const select = async <Row>(sql: string, ...values: number[]): Promise<Row[]> =>
    (
      await env.RECORDS.prepare(sql)
        .bind(...values)
        .all<Row>()
    ).results;

  const pulls = await select<Lane>(
    `UPDATE forge_pulls SET swept_at = ? WHERE rowid IN (
       SELECT rowid FROM forge_pulls WHERE state = 'open' AND ${REGISTERED} ORDER BY swept_at LIMIT ${PER_SWEEP}
     ) RETURNING tenant, repo, number AS thread`,
    now,
  );
  await env.RECORDS.batch([
    env.RECORDS.prepare("DELETE FROM forge_events WHERE created_at < ?").bind(now - REMEMBER_FOR_MS),
    env.RECORDS.prepare(
      `DELETE FROM forge_events WHERE event IS NOT NULL AND (created_at < ? OR NOT ${REGISTERED})`,
    ).bind(now - RETRY_FOR_MS),
    ...pulls.map((lane) => enqueue(env, lane, { kind: "look" })),
  ]);
  const lanes = await select<Lane>(
    `SELECT tenant, repo, thread FROM forge_events WHERE event IS NOT NULL AND due_at <= ?
     GROUP BY tenant, repo, thread ORDER BY min(due_at) LIMIT ${2 * PER_SWEEP}`,
    now,
  );
  const apps = await select<{ tenant: string; name: string }>(
    `SELECT tenant, name FROM repos WHERE settings ->> '$.forge.app' IS NOT NULL
     GROUP BY tenant, settings ->> '$.forge.api_url', settings ->> '$.forge.app.id' ORDER BY random() LIMIT ${PER_SWEEP}`,
  );

  const limit = pLimit(AT_ONCE);
  const attempt = (tenant: string, job: () => Promise<void>): Promise<void> =>
    limit(job).catch((error: unknown) => log("forge-sweep-failed", { tenant, code: failureOf(error).code }));
  await Promise.all([
    ...lanes.map((lane) => attempt(lane.tenant, () => drain(env, lane, 0))),
    ...apps.map(({ tenant, name }) =>
      attempt(tenant, async () => {
        const { forge, webhook_secret } = await loadRepo(env, tenant, name);
        if (forge && webhook_secret) await redeliverFailed(forge);
      }),
    ),
  ]);
}

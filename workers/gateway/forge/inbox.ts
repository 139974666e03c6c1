// A delivery is stored before it is answered and worked on afterwards, so that a forge's bad hour loses none.
import { failureOf } from "#core/errors.ts";
import { forgeOf } from "#core/forge/connect.ts";
import { shortHash } from "#core/hash.ts";
import { log } from "#core/log.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import type { Env } from "../env.ts";
import { hear } from "./conversation.ts";
import type { ForgeEvent } from "./events.ts";
import { look } from "./upkeep.ts";

const LEASE_MS = 120_000;
/** Cloudflare ends the work that follows a response after 30 seconds. The sweep takes what is left. */
const RETRY_FOR_MS = 20_000;
const MAX_DELAY_MS = 300_000;

/** One thread's events, which are worked on one at a time. */
export interface Lane {
  tenant: string;
  repo: string;
  thread: number;
}

const IN_LANE = "tenant = ?1 AND repo = ?2 AND thread = ?3 AND event IS NOT NULL";

/** An act is stored once however often it comes. A look is not stored while the same look has yet to begin. */
export function enqueue(env: Env, { tenant, repo, thread }: Lane, event: ForgeEvent): D1PreparedStatement {
  const id = event.kind === "look" ? crypto.randomUUID() : shortHash([repo, thread, event]);
  return env.RECORDS.prepare(
    `INSERT OR IGNORE INTO forge_events (tenant, repo, thread, id, event, created_at) SELECT ?1, ?2, ?3, ?4, ?5, ?6
     WHERE NOT EXISTS (SELECT 1 FROM forge_events WHERE ${IN_LANE} AND event = ?5 AND leased_until < ?6)`,
  ).bind(tenant, repo, thread, id, JSON.stringify(event), Date.now());
}

interface Claimed {
  id: string;
  event: string;
  tries: number;
}

/** The oldest event that is due, unless the lane is held. Whoever holds it claims again afterwards. */
const claim = (env: Env, { tenant, repo, thread }: Lane, passed: string[]): Promise<Claimed | null> =>
  env.RECORDS.prepare(
    `UPDATE forge_events SET leased_until = ?4 + ${LEASE_MS}, tries = tries + 1 WHERE rowid = (
       SELECT rowid FROM forge_events WHERE ${IN_LANE} AND due_at <= ?4 AND id NOT IN (SELECT value FROM json_each(?5))
       ORDER BY event ->> 'kind' = 'look', rowid
     ) AND NOT EXISTS (SELECT 1 FROM forge_events WHERE ${IN_LANE} AND leased_until > ?4) RETURNING id, event, tries`,
  )
    .bind(tenant, repo, thread, Date.now(), JSON.stringify(passed))
    .first<Claimed>();

async function work(
  env: Env,
  { tenant, repo: name, thread: number }: Lane,
  { id, event: stored }: Claimed,
): Promise<void> {
  const repo = await loadRepo(env, tenant, name);
  const thread = { env, repo, forge: forgeOf(repo), number };
  const event: ForgeEvent = JSON.parse(stored);
  await (event.kind === "look" ? look(thread, event) : hear(thread, event));
  const finish =
    event.kind === "look" ? "DELETE FROM forge_events" : "UPDATE forge_events SET event = NULL, problem = NULL";
  await env.RECORDS.prepare(`${finish} WHERE tenant = ? AND id = ?`).bind(tenant, id).run();
}

/** Works through the lane. What fails is kept: for a moment later if it may pass, else for the next delivery or sweep. */
export async function drain(env: Env, lane: Lane, retryForMs = RETRY_FOR_MS): Promise<void> {
  const deadline = Date.now() + retryForMs;
  const passed: string[] = [];
  const retries: number[] = [];
  for (;;) {
    const claimed = await claim(env, lane, passed);
    if (!claimed) {
      const dueAt = retries.shift();
      if (dueAt === undefined) return;
      await scheduler.wait(Math.max(dueAt - Date.now(), 0) + 1);
      continue;
    }
    const failure = await work(env, lane, claimed).then(() => undefined, failureOf);
    if (!failure) continue;
    log("delivery-kept", { tenant: lane.tenant, repo: lane.repo, thread: lane.thread, code: failure.code });
    const delay = failure.retry ? (failure.retry_after_ms ?? Math.min(250 * 2 ** claimed.tries, MAX_DELAY_MS)) : 0;
    const dueAt = Date.now() + delay;
    if (failure.retry && dueAt < deadline) retries.push(dueAt);
    else passed.push(claimed.id);
    await env.RECORDS.prepare(
      "UPDATE forge_events SET leased_until = 0, due_at = ?, problem = ? WHERE tenant = ? AND id = ?",
    )
      .bind(dueAt, failure.message, lane.tenant, claimed.id)
      .run();
  }
}

import * as z from "zod";
import { log } from "#core/log.ts";
import { objectKey } from "#core/storage/artifacts.ts";
import { changePolicy, changeSettings } from "#core/tenants/tenant.ts";
import { taskObject } from "../../../durable-objects/task/env.ts";
import type { Env } from "../env.ts";
import { route } from "../route.ts";
import { tenantTables } from "./tables.ts";

// One call's share of the work, far inside Cloudflare's limits on calls and on a query's time.
const TASKS = 200;
const OBJECT_PAGES = 20;
const ROWS = 10_000;
/** Each takes milliseconds, in which the index answers nobody else. */
const TEXTS = 200;
const TEXT_BATCHES = 10;

async function eraseTasks(env: Env, tenant: string): Promise<boolean> {
  // A task that was admitted a moment ago may have no row yet.
  const admitted = await env.TENANTS.getByName(tenant).close();
  const { results } = await env.RECORDS.prepare(`SELECT id FROM tasks WHERE tenant = ? LIMIT ${TASKS}`)
    .bind(tenant)
    .all<{ id: string }>();
  const ids = [...new Set([...admitted, ...results.map(({ id }) => id)])];
  await Promise.all(ids.map((id) => taskObject(env, tenant, id).erase()));
  await env.RECORDS.prepare("DELETE FROM tasks WHERE tenant = ? AND id IN (SELECT value FROM json_each(?))")
    .bind(tenant, JSON.stringify(ids))
    .run();
  return results.length < TASKS;
}

async function eraseObjects(env: Env, tenant: string): Promise<boolean> {
  for (let page = 0; page < OBJECT_PAGES; page++) {
    const { objects, truncated } = await env.ARTIFACTS.list({ prefix: objectKey(tenant, "") });
    if (objects.length) await env.ARTIFACTS.delete(objects.map(({ key }) => key));
    if (!truncated) return true;
  }
  return false;
}

/** A plain DELETE leaves a text's words in the full-text index, for as long as no merge happens to reach them. */
async function eraseTexts({ INDEX }: Env, tenant: string): Promise<boolean> {
  const secure = (value: 0 | 1): D1PreparedStatement =>
    INDEX.prepare(`INSERT INTO artifact_text (artifact_text, rank) VALUES ('secure-delete', ${value})`);
  const some = `SELECT rowid FROM artifact_text WHERE tenant = ? LIMIT ${TEXTS}`;
  for (let batch = 0; batch < TEXT_BATCHES; batch++) {
    const { results } = await INDEX.prepare(some).bind(tenant).all<{ rowid: number }>();
    if (!results.length) return true;
    const erase = INDEX.prepare("DELETE FROM artifact_text WHERE rowid IN (SELECT value FROM json_each(?))").bind(
      JSON.stringify(results.map(({ rowid }) => rowid)),
    );
    await INDEX.batch([secure(1), erase, secure(0)]);
  }
  return false;
}

async function eraseRows(database: D1Database, tenant: string): Promise<boolean> {
  const tables = (await tenantTables(database)).filter((table) => table !== "deletions");
  const results = await database.batch(
    tables.map((table) =>
      database
        .prepare(`DELETE FROM "${table}" WHERE rowid IN (SELECT rowid FROM "${table}" WHERE tenant = ? LIMIT ${ROWS})`)
        .bind(tenant),
    ),
  );
  return results.every(({ meta }) => meta.changes < ROWS);
}

/** Does a bounded share of a deletion, and says whether it is complete. Until then the id stays taken. */
export async function continueDeletion(env: Env, tenant: string): Promise<boolean> {
  // Whatever can still write goes first.
  if (!(await eraseTasks(env, tenant))) return false;
  await env.SANDBOX.forget({ tenant });
  if (!(await eraseTexts(env, tenant))) return false;
  const emptied = await Promise.all([
    eraseObjects(env, tenant),
    eraseRows(env.INDEX, tenant),
    eraseRows(env.RECORDS, tenant),
  ]);
  if (emptied.includes(false)) return false;
  await env.TENANTS.getByName(tenant).erase();
  await env.RECORDS.batch([
    env.RECORDS.prepare("DELETE FROM tenants WHERE id = ?").bind(tenant),
    env.RECORDS.prepare("DELETE FROM deletions WHERE tenant = ?").bind(tenant),
  ]);
  log("tenant-deleted", { tenant });
  return true;
}

export const DELETION_ROUTE = route({
  method: "DELETE",
  path: "/admin/tenants/:tenant",
  access: "admin",
  summary: "Delete a tenant and all its data. Call again until done, or leave the rest to the health sweep",
  response: z.object({ done: z.boolean() }),
  async handle({ env, tenant }) {
    await changePolicy(env, tenant.id, { suspended: true });
    await changeSettings(env, tenant.id, ({ settings }) => ({ settings, secrets: {} }));
    await env.RECORDS.batch([
      env.RECORDS.prepare("INSERT OR IGNORE INTO deletions VALUES (?, ?)").bind(tenant.id, Date.now()),
      env.RECORDS.prepare("DELETE FROM api_keys WHERE tenant = ?").bind(tenant.id),
      env.RECORDS.prepare("DELETE FROM repos WHERE tenant = ?").bind(tenant.id),
    ]);
    return { done: await continueDeletion(env, tenant.id) };
  },
});

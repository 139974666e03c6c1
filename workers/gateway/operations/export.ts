import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { ExportPage } from "#core/schemas/operations.ts";
import type { TaskEvent } from "#core/schemas/task.ts";
import { objectKey } from "#core/storage/artifacts.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import { taskObject } from "../../../durable-objects/task/env.ts";
import type { Env } from "../env.ts";
import { route } from "../route.ts";
import { tenantTables } from "./tables.ts";

const ROWS = 100;
const TASKS = 10;
const OBJECTS = 100;
/** A page is built in memory, which the isolate shares with other requests. */
const OBJECT_BYTES = 4 << 20;
/** Installed dependencies, which the runner can fetch again. */
const CACHES = ".caches/";
const SIGN_INS = /session|sign_in/;

/** Reads one page, from `after`, of one kind of data. Gives `next` unless that was the last. */
type Part = (after: string) => Promise<{ data: Record<string, unknown>[]; next?: string }>;

const rowsOf =
  (env: Env, tenant: string, table: string): Part =>
  async (after) => {
    const { results } = await env.RECORDS.prepare(
      `SELECT rowid AS position_, * FROM "${table}" WHERE tenant = ? AND rowid > ? ORDER BY rowid LIMIT ${ROWS}`,
    )
      .bind(tenant, Number(after))
      .all();
    const data = results.map(({ position_, secrets, ...row }) =>
      table === "api_keys" ? { ...row, hash: undefined } : row,
    );
    return { data, next: results[ROWS - 1]?.position_?.toString() };
  };

const tasksOf =
  (env: Env, tenant: string): Part =>
  async (after) => {
    const { results } = await env.RECORDS.prepare(
      `SELECT id FROM tasks WHERE tenant = ? AND id > ? ORDER BY id LIMIT ${TASKS}`,
    )
      .bind(tenant, after)
      .all<{ id: string }>();
    const whole = async ({ id }: { id: string }): Promise<Record<string, unknown>> => {
      const object = taskObject(env, tenant, id);
      const view: { seq: number } | undefined = await object.view();
      const events: TaskEvent[] = [];
      while (view && events.length < view.seq) {
        const page = await object.events(events.length, 0);
        if (!page?.events.length) break;
        events.push(...page.events);
      }
      return { id, ...view, events };
    };
    return { data: await Promise.all(results.map(whole)), next: results[TASKS - 1]?.id };
  };

const objectsOf =
  (env: Env, tenant: string): Part =>
  async (after) => {
    const prefix = objectKey(tenant, "");
    const listed = await env.ARTIFACTS.list({ prefix, startAfter: prefix + after, limit: OBJECTS });
    let bytes = 0;
    const taken = listed.objects.filter(({ size }, index) => {
      bytes += size;
      return index === 0 || bytes <= OBJECT_BYTES;
    });
    const wanted = taken.filter(({ key }) => !key.startsWith(prefix + CACHES));
    const data = await Promise.all(
      wanted.map(async ({ key }) => {
        const object = await env.ARTIFACTS.get(key);
        return { key: key.slice(prefix.length), metadata: object?.customMetadata, text: await object?.text() };
      }),
    );
    const more = listed.truncated || taken.length < listed.objects.length;
    return { data, next: more ? taken.at(-1)?.key.slice(prefix.length) : undefined };
  };

/** The search index is left out, being made from the objects. */
async function partsOf(env: Env, { id, settings, policy }: Tenant): Promise<Map<string, Part>> {
  const tables = (await tenantTables(env.RECORDS)).filter((table) => !SIGN_INS.test(table));
  return new Map<string, Part>([
    ["tenant", async () => ({ data: [{ id, settings, policy }] })],
    ...tables.map((table): [string, Part] => [table, rowsOf(env, id, table)]),
    ["task", tasksOf(env, id)],
    ["object", objectsOf(env, id)],
  ]);
}

export const EXPORT_ROUTE = route({
  method: "GET",
  path: "/t/:tenant/export",
  access: "write",
  summary: "All of the tenant's data but its secrets, a page at a time",
  query: z.object({ cursor: z.string().max(1000).default("tenant:") }),
  response: ExportPage,
  async handle({ env, tenant, query: { cursor } }) {
    const parts = await partsOf(env, tenant);
    const [, from = "", after = ""] = /^(\w+):(.*)$/.exec(cursor) ?? [];
    const part = parts.get(from);
    if (!part) throw new AgentikasError("invalid-request", "cursor: Use the cursor of the page before.");
    const { data, next } = await part(after);
    const names = [...parts.keys()];
    const following = names[names.indexOf(from) + 1];
    return {
      items: data.map((item) => ({ from, data: item })),
      cursor: next ? `${from}:${next}` : following ? `${following}:` : null,
    };
  },
});

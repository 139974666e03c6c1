import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { hasNewPatterns } from "#core/library/patterns.ts";
import { reindex } from "#core/library/reindex.ts";
import { Pass, PassResult, Reindexed } from "#core/library/schemas.ts";
import { isFinal } from "#core/schemas/task.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import { taskObject } from "../../../durable-objects/task/env.ts";
import { migrate } from "../../../migrations/migrate.ts";
import type { Env } from "../env.ts";
import { route } from "../route.ts";
import { settledTask, startTask } from "../tasks.ts";
import { teamInForce } from "../team.ts";

/** The id of the tenant's running pass, which it starts if anything new recurs. */
export async function startPass(env: Env, tenant: Tenant): Promise<string | undefined> {
  const last = await env.RECORDS.prepare("SELECT task_id FROM passes WHERE tenant = ?")
    .bind(tenant.id)
    .first<string | null>("task_id");
  const state = last && (await taskObject(env, tenant.id, last).view())?.state;
  if (state && !isFinal(state)) return last;
  if (!(await hasNewPatterns(env, tenant.id))) return undefined;
  const { team } = await teamInForce(env, tenant.id);
  const member = Object.keys(team.members).find((name) => team.members[name]?.role === "reflect");
  if (!member) throw new AgentikasError("no-librarian", "team.yaml has no member with the role reflect. Add one.");
  const { task_id } = await startTask(env, tenant, {
    request: "Propose lessons from what recurs.",
    // Callers who come at once saw the same last pass, and so start the same next one.
    key: `pass after ${last}`,
    errand: { member, skill: "learn", input: {}, skills: ["lessons.md"], seat: team.start.medium },
  });
  await env.RECORDS.prepare("INSERT OR REPLACE INTO passes VALUES (?, ?, ?)")
    .bind(tenant.id, task_id, Date.now())
    .run();
  return task_id;
}

const NOTHING: PassResult = { proposed: [], dropped: [] };

export const PASS_ROUTES = [
  route({
    method: "POST",
    path: "/t/:tenant/librarian/run",
    access: "write",
    summary: "Start a pass over what has recurred since the last, and wait up to `wait` seconds for it",
    query: z.object({ wait: z.coerce.number().min(0).max(300).default(30) }),
    response: Pass,
    async handle({ env, tenant, query }): Promise<Pass> {
      const task_id = await startPass(env, tenant);
      if (!task_id) return { task_id: null, state: "completed", error: null, usd: 0, ...NOTHING };
      const { state, error, usage, answer } = await settledTask(env, tenant.id, task_id, query.wait * 1000);
      return { task_id, state, error, usd: usage.usd, ...(answer ? PassResult.parse(JSON.parse(answer)) : NOTHING) };
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/librarian/reindex",
    access: "admin",
    summary: "Rebuild the tenant's index from R2, one page a call, until `cursor` is null",
    body: z.strictObject({ cursor: z.string().min(1).optional() }),
    response: Reindexed,
    async handle({ env, tenant, body: { cursor } }) {
      // The database may be a new one, in place of one that was lost.
      if (!cursor) await migrate(env);
      return reindex(env, tenant.id, cursor);
    },
  }),
];

import { failureOf } from "#core/errors.ts";
import { log } from "#core/log.ts";
import type { SweepReport } from "#core/schemas/operations.ts";
import { taskObject } from "../../../durable-objects/task/env.ts";
import type { Env } from "../env.ts";
import { continueDeletion } from "./deletion.ts";

// One sweep's share. Those that it has seen least lately come first, so every task has its turn.
const TASKS = 500;

async function sweepTasks(env: Env, report: SweepReport): Promise<void> {
  const { results } = await env.RECORDS.prepare(
    `SELECT tenant, id AS task, version FROM tasks WHERE swept_version < version ORDER BY swept_at LIMIT ${TASKS}`,
  ).all<{ tenant: string; task: string; version: number }>();
  const mark = env.RECORDS.prepare("UPDATE tasks SET swept_version = ?, swept_at = ? WHERE tenant = ? AND id = ?");
  const marks = await Promise.all(
    results.map(async ({ version, ...ref }) => {
      const health = await taskObject(env, ref.tenant, ref.task)
        .wake()
        .catch(() => "unreachable" as const);
      if (health === "stalled" || health === "undelivered" || health === "unreachable") {
        report[health].push(ref);
        log(`task-${health}`, ref);
      }
      return mark.bind(health === "resting" ? version : -1, Date.now(), ref.tenant, ref.task);
    }),
  );
  if (marks.length) await env.RECORDS.batch(marks);
  report.tasks_checked = results.length;
  // A lost slot matters once a task is queued behind it, and that task is among these.
  const tenants = [...new Set(results.map(({ tenant }) => tenant))];
  for (const freed of await Promise.all(tenants.map((tenant) => env.TENANTS.getByName(tenant).tidy(tenant))))
    report.slots_freed += freed;
}

async function finishDeletion(env: Env, report: SweepReport): Promise<void> {
  const tenant = await env.RECORDS.prepare("SELECT tenant FROM deletions ORDER BY created_at").first<string>("tenant");
  if (tenant && (await continueDeletion(env, tenant))) report.tenants_deleted++;
}

/** Wakes tasks whose alarm was lost, frees lost slots, finishes deletions and has the runner clear up. */
export async function sweep(env: Env): Promise<SweepReport> {
  const report: SweepReport = {
    ...{ tasks_checked: 0, stalled: [], undelivered: [], unreachable: [] },
    ...{ slots_freed: 0, tenants_deleted: 0, runner: null },
  };
  await sweepTasks(env, report);
  report.runner = await env.SANDBOX.sweep().catch((error: unknown) => ({ problem: failureOf(error).message }));
  await finishDeletion(env, report);
  const { tasks_checked, slots_freed, runner } = report;
  log("swept", { tasks_checked, slots_freed, runner });
  return report;
}

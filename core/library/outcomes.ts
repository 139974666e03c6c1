import * as z from "zod";
import type { RecordsEnv, StorageEnv } from "../env.ts";
import { putArtifact, taskKey } from "../storage/artifacts.ts";

const Row = z.object({ repo: z.string(), title: z.string() });

/** Records what became of a task's pull request. Safe to repeat; `merged` outranks `closed`, whichever comes first. */
export async function recordOutcome(
  env: StorageEnv & RecordsEnv,
  tenant: string,
  task_id: string,
  outcome: "merged" | "closed",
): Promise<void> {
  const row = await env.RECORDS.prepare(
    "SELECT repo, summary ->> 'title' AS title FROM tasks WHERE tenant = ? AND id = ?",
  )
    .bind(tenant, task_id)
    .first();
  if (!row) return;
  const { repo, title } = Row.parse(row);
  const key = taskKey(task_id, "outcome", `${outcome}.json`);
  const meta = { tenant, repo, task_id, key, kind: "outcome", step: "outcome", model: null, skills: {} };
  await putArtifact(env, meta, { outcome, title });
}

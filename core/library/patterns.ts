import type { StorageEnv } from "../env.ts";

type Env = Pick<StorageEnv, "INDEX">;

/** The condition of the index `patterns_due`: two tasks or more, one of them since a pass last read it. */
const DUE = "patterns INDEXED BY patterns_due WHERE tasks > 1 AND tasks > seen";
const CONSIDERED = 200;
const EXAMPLES = 3;

export interface Example {
  id: number;
  key: string;
  kind: string;
  task_id: string;
}

/** Patterns that the same artifacts show, and so one thing that recurs. */
export interface Recurrence {
  repo: string;
  patterns: { repo: string; signature: string; tasks: number }[];
  /** The newest, each from another task. */
  examples: Example[];
}

export async function hasNewPatterns({ INDEX }: Env, tenant: string): Promise<boolean> {
  return Boolean(await INDEX.prepare(`SELECT 1 FROM ${DUE} AND tenant = ? LIMIT 1`).bind(tenant).first());
}

/** Those that have a new pattern which first showed before that time. */
export async function tenantsWithNewPatterns({ INDEX }: Env, before: number): Promise<string[]> {
  const { results } = await INDEX.prepare(`SELECT DISTINCT tenant FROM ${DUE} AND first_at < ?`)
    .bind(before)
    .all<{ tenant: string }>();
  return results.map(({ tenant }) => tenant);
}

/** What has grown most since it was last read comes first, so that a common pattern cannot crowd out a new one. */
export async function newRecurrences({ INDEX }: Env, tenant: string): Promise<Recurrence[]> {
  const { results } = await INDEX.prepare(
    `SELECT repo, signature, tasks, (
       SELECT json_group_array(json_object('id', id, 'key', key, 'kind', kind, 'task_id', task_id)) FROM artifacts
       WHERE id IN (SELECT artifact_id FROM signals WHERE tenant = ?1 AND repo = due.repo AND signature = due.signature
                    ORDER BY artifact_id DESC LIMIT ${EXAMPLES})
     ) AS examples
     FROM (SELECT *, (tasks - seen) / (seen + 1.0) AS growth FROM ${DUE} AND tenant = ?1
           ORDER BY growth DESC, repo, signature LIMIT ${CONSIDERED}) AS due
     ORDER BY growth DESC, repo, signature`,
  )
    .bind(tenant)
    .all<{ repo: string; signature: string; tasks: number; examples: string }>();
  return [...Map.groupBy(results, ({ examples }) => examples)].map(([examples, rows]) => ({
    repo: rows[0]?.repo ?? "",
    patterns: rows.map(({ repo, signature, tasks }) => ({ repo, signature, tasks })),
    examples: JSON.parse(examples),
  }));
}

import * as z from "zod";
import type { StorageEnv } from "../env.ts";

export const ArtifactMeta = z.object({
  tenant: z.string(),
  /** Within the tenant. */
  key: z.string(),
  kind: z.string(),
  task_id: z.string(),
  repo: z.string(),
  step: z.string(),
  model: z.string().nullable(),
  /** Name to hash of the skills that made it. */
  skills: z.record(z.string(), z.string()),
  bytes: z.number(),
  created_at: z.number(),
});
export type ArtifactMeta = z.infer<typeof ArtifactMeta>;

export async function indexArtifact(env: StorageEnv, meta: ArtifactMeta, _body: unknown): Promise<void> {
  const { tenant, key, kind, task_id, repo, step, model, skills, bytes, created_at } = meta;
  await env.INDEX.prepare(
    `INSERT OR IGNORE INTO artifacts (tenant, key, kind, task_id, repo, step, model, skills, bytes, created_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  )
    .bind(tenant, key, kind, task_id, repo, step, model, JSON.stringify(skills), bytes, created_at)
    .run();
}

export const ArtifactQuery = z.object({
  task: z.string().optional(),
  kind: z.string().optional(),
  cursor: z.coerce.number().optional(),
  limit: z.coerce.number().int().min(1).max(500).default(200),
});

/** Newest first. */
export async function listArtifacts(
  env: StorageEnv,
  tenant: string,
  { task, kind, cursor, limit }: z.infer<typeof ArtifactQuery>,
): Promise<{ artifacts: ArtifactMeta[]; cursor: string | null }> {
  const filters = Object.entries({
    "tenant = ?": tenant,
    "task_id = ?": task,
    "kind = ?": kind,
    "id < ?": cursor,
  }).filter(([, value]) => value !== undefined);
  const { results } = await env.INDEX.prepare(
    `SELECT * FROM artifacts WHERE ${filters.map(([test]) => test).join(" AND ")} ORDER BY id DESC LIMIT ?`,
  )
    .bind(...filters.map(([, value]) => value), limit + 1)
    .all<{ id: number; skills: string }>();
  const page = results.slice(0, limit);
  return {
    artifacts: page.map((row) => ArtifactMeta.parse({ ...row, skills: JSON.parse(row.skills) })),
    cursor: results.length > limit ? String(page.at(-1)?.id) : null,
  };
}

import * as z from "zod";
import type { StorageEnv } from "../env.ts";
import { facet, matching, withoutBreaks } from "../library/full-text.ts";
import { indexStatements } from "../library/index-rows.ts";
import { tidyPath } from "../library/words.ts";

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

export async function indexArtifact(env: StorageEnv, meta: ArtifactMeta, body: unknown): Promise<void> {
  await env.INDEX.batch(indexStatements(env.INDEX, meta, body));
}

export const ArtifactQuery = z.object({
  task: z.string().optional(),
  kind: z.string().optional(),
  /** Words that must all occur. */
  q: z.string().trim().max(500, "Search for up to 500 characters.").optional(),
  /** A file's path or name, or a folder. */
  file: z.string().trim().optional(),
  cursor: z.coerce.number().optional(),
  limit: z.coerce.number().int().min(1).max(500).default(200),
});
type ArtifactQuery = z.infer<typeof ArtifactQuery>;

const Listed = ArtifactMeta.extend({ excerpt: z.string().optional() });
export const ArtifactPage = z.object({ artifacts: z.array(Listed), cursor: z.string().nullable() });

function listing(env: StorageEnv, tenant: string, { task, kind, cursor, limit }: ArtifactQuery): D1PreparedStatement {
  const filters = Object.entries({
    "tenant = ?": tenant,
    "task_id = ?": task,
    // A task has few artifacts and a kind has many. The plus keeps SQLite off the kind's index.
    [task ? "+kind = ?" : "kind = ?"]: kind,
    "id < ?": cursor,
  }).filter(([, value]) => value);
  return env.INDEX.prepare(
    `SELECT * FROM artifacts WHERE ${filters.map(([test]) => test).join(" AND ")} ORDER BY id DESC LIMIT ?`,
  ).bind(...filters.map(([, value]) => value), limit + 1);
}

function search(env: StorageEnv, tenant: string, query: ArtifactQuery): D1PreparedStatement {
  const { task, kind, file, q = "", cursor = Number.MAX_SAFE_INTEGER, limit } = query;
  const filters = Object.entries({ task, kind, file: file && tidyPath(file) }).flatMap(([name, value]) =>
    value ? [facet(tenant, name, value)] : [],
  );
  const words = q.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word));
  // Text with no word in it finds nothing, where no text at all is no filter.
  const match = matching(filters.length ? filters : [facet(tenant)], q && !words.length ? [q] : words, "AND");
  return env.INDEX.prepare(
    `SELECT artifacts.*, snippet(artifact_text, 0, '', '', '…', 24) AS excerpt
     FROM artifact_text CROSS JOIN artifacts ON id = artifact_text.rowid
     WHERE artifact_text MATCH ? AND artifact_text.rowid < CAST(? AS INTEGER) AND artifacts.tenant = ?
     ORDER BY artifact_text.rowid DESC LIMIT ?`,
  ).bind(match, cursor, tenant, limit + 1);
}

/** Newest first. */
export async function listArtifacts(
  env: StorageEnv,
  tenant: string,
  query: ArtifactQuery,
): Promise<z.infer<typeof ArtifactPage>> {
  const statement = (query.q || query.file ? search : listing)(env, tenant, query);
  const { results } = await statement.all<{ id: number; skills: string; excerpt?: string }>();
  const page = results.slice(0, query.limit);
  return {
    artifacts: page.map((row) =>
      Listed.parse({ ...row, skills: JSON.parse(row.skills), excerpt: row.excerpt && withoutBreaks(row.excerpt) }),
    ),
    cursor: results.length > query.limit ? String(page.at(-1)?.id) : null,
  };
}

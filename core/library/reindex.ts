import pLimit from "p-limit";
import type { StorageEnv } from "../env.ts";
import { ArtifactMeta } from "../storage/artifact-index.ts";
import { objectKey } from "../storage/artifacts.ts";
import { indexStatements, needsBody } from "./index-rows.ts";
import type { Reindexed } from "./schemas.ts";

const CLEARED_PER_CALL = 2000;
const OBJECTS_PER_PAGE = 100;
/** Cloudflare lets six requests wait at once, and six of the largest patches still fit a Worker's memory. */
const READ_AT_ONCE = 6;

const DERIVED = ["signals", "patterns", "task_facts", "outcomes"];

/** Removes some of what the index holds about a tenant. Says whether there may be more. */
async function clearIndex({ INDEX }: Pick<StorageEnv, "INDEX">, tenant: string): Promise<boolean> {
  const oldest = "(SELECT id FROM artifacts WHERE tenant = ?1 ORDER BY id LIMIT ?2)";
  const deletions = [
    `DELETE FROM artifact_text WHERE rowid IN ${oldest}`,
    `DELETE FROM artifacts WHERE id IN ${oldest}`,
    ...DERIVED.map(
      (table) => `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE tenant = ?1 LIMIT ?2)`,
    ),
  ];
  const results = await INDEX.batch(deletions.map((sql) => INDEX.prepare(sql).bind(tenant, CLEARED_PER_CALL)));
  return results.some(({ meta }) => meta.changes >= CLEARED_PER_CALL);
}

async function statementsFor(env: StorageEnv, object: R2Object): Promise<D1PreparedStatement[]> {
  const meta = ArtifactMeta.parse(JSON.parse(object.customMetadata?.meta ?? ""));
  const stored = needsBody(meta.kind) ? await env.ARTIFACTS.get(object.key) : null;
  const body = await (stored?.httpMetadata?.contentType === "application/json" ? stored.json() : stored?.text());
  return indexStatements(env.INDEX, meta, body);
}

const CLEARING = "clearing";

/** One page of a rebuild, which first empties the tenant's index. Call it again with its cursor until that is null. */
export async function reindex(env: StorageEnv, tenant: string, cursor: string = CLEARING): Promise<Reindexed> {
  if (cursor === CLEARING && (await clearIndex(env, tenant))) return { indexed: 0, cursor };
  const page = await env.ARTIFACTS.list({
    prefix: objectKey(tenant, ""),
    cursor: cursor === CLEARING ? undefined : cursor,
    limit: OBJECTS_PER_PAGE,
    include: ["customMetadata"],
  });
  // Skills and caches lie beside the artifacts, and have no `meta`.
  const artifacts = page.objects.filter(({ customMetadata }) => customMetadata?.meta);
  const statements = await pLimit(READ_AT_ONCE).map(artifacts, (object) => statementsFor(env, object));
  if (statements.length) await env.INDEX.batch(statements.flat());
  return { indexed: artifacts.length, cursor: page.truncated ? page.cursor : null };
}

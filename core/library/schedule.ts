import type { StorageEnv } from "../env.ts";
import { tenantsWithNewPatterns } from "./patterns.ts";
import type { LibraryEnv } from "./records.ts";

const HOUR_MS = 3_600_000;
const BETWEEN_PASSES_MS = 24 * HOUR_MS;
/** A burst of tasks is left to finish, so that the day's one pass sees all of it. */
const SETTLING_MS = HOUR_MS;
const TENANTS_PER_RUN = 10;

/** Tenants whose pass is due. Each is marked as tried, so that one whose pass cannot start does not hold up the rest. */
export async function claimDueTenants(env: LibraryEnv & Pick<StorageEnv, "INDEX">, now: number): Promise<string[]> {
  const candidates = await tenantsWithNewPatterns(env, now - SETTLING_MS);
  if (!candidates.length) return [];
  const { results } = await env.RECORDS.prepare(
    `INSERT INTO passes (tenant, tried_at)
     SELECT id, ?2 FROM tenants LEFT JOIN passes ON tenant = id
     WHERE id IN (SELECT value FROM json_each(?1)) AND coalesce(tried_at, 0) <= ?3 ORDER BY tried_at LIMIT ${TENANTS_PER_RUN}
     ON CONFLICT DO UPDATE SET tried_at = ?2 RETURNING tenant`,
  )
    .bind(JSON.stringify(candidates), now, now - BETWEEN_PASSES_MS)
    .all<{ tenant: string }>();
  return results.map(({ tenant }) => tenant);
}

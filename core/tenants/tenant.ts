import type { RecordsEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { seal, unseal } from "./secrets.ts";
import { type PolicyChanges, type Tenant, TenantPolicy, TenantSecrets, TenantSettings } from "./settings.ts";

export interface TenantRow {
  id: string;
  settings: string;
  policy: string;
  secrets: string | null;
}

export async function tenantOfRow(env: RecordsEnv, row: TenantRow): Promise<Tenant> {
  return {
    id: row.id,
    settings: TenantSettings.parse(JSON.parse(row.settings)),
    policy: TenantPolicy.parse(JSON.parse(row.policy)),
    secrets: TenantSecrets.parse(row.secrets ? await unseal(env.AGENTIKAS_SECRET_KEY, row.id, row.secrets) : {}),
  };
}

async function rowOf(env: RecordsEnv, id: string): Promise<TenantRow> {
  const row = await env.RECORDS.prepare("SELECT * FROM tenants WHERE id = ?").bind(id).first<TenantRow>();
  if (row) return row;
  throw new AgentikasError("not-found", `There is no tenant "${id}". \`agentikas tenants list\` names them all.`);
}

export const loadTenant = async (env: RecordsEnv, id: string): Promise<Tenant> =>
  tenantOfRow(env, await rowOf(env, id));

/** Saves what the tenant sets. If another change got in first, `change` is asked again, so that both hold. */
export async function changeSettings(
  env: RecordsEnv,
  id: string,
  change: (tenant: Tenant) => Pick<Tenant, "settings" | "secrets">,
): Promise<void> {
  const row = await rowOf(env, id);
  const { settings, secrets } = change(await tenantOfRow(env, row));
  const { meta } = await env.RECORDS.prepare(
    "UPDATE tenants SET settings = ?, secrets = ? WHERE id = ? AND settings = ? AND secrets IS ?",
  )
    .bind(JSON.stringify(settings), await seal(env.AGENTIKAS_SECRET_KEY, id, secrets), id, row.settings, row.secrets)
    .run();
  if (!meta.changes) await changeSettings(env, id, change);
}

/** Merged by the database, so that two changes made at once both hold. */
export async function changePolicy(env: RecordsEnv, id: string, changes: PolicyChanges): Promise<void> {
  await env.RECORDS.prepare("UPDATE tenants SET policy = json_patch(policy, ?) WHERE id = ?")
    .bind(JSON.stringify(changes), id)
    .run();
}

/** Ids that differ only in case would be taken for each other by people. */
export async function createTenant(env: RecordsEnv, id: string, policy: PolicyChanges = {}): Promise<void> {
  const { meta } = await env.RECORDS.prepare(
    `INSERT INTO tenants (id, settings, policy, created_at) SELECT ?1, '{}', json_patch('{}', ?2), ?3
     WHERE NOT EXISTS (SELECT 1 FROM tenants WHERE id = ?1 COLLATE NOCASE)`,
  )
    .bind(id, JSON.stringify(policy), Date.now())
    .run();
  if (!meta.changes)
    throw new AgentikasError(
      "conflict",
      `The tenant "${id}" already exists, in upper or lower case. Choose another id.`,
    );
}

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

export async function loadTenant(env: RecordsEnv, id: string): Promise<Tenant> {
  const row = await env.RECORDS.prepare("SELECT * FROM tenants WHERE id = ?").bind(id).first<TenantRow>();
  if (!row)
    throw new AgentikasError("not-found", `There is no tenant "${id}". \`agentikas tenants list\` names them all.`);
  return tenantOfRow(env, row);
}

/** Saves what the tenant sets. The policy is left alone: the admin may have changed it since the tenant was read. */
export async function saveTenant(env: RecordsEnv, { id, settings, secrets }: Tenant): Promise<void> {
  await env.RECORDS.prepare("UPDATE tenants SET settings = ?, secrets = ? WHERE id = ?")
    .bind(JSON.stringify(settings), await seal(env.AGENTIKAS_SECRET_KEY, id, secrets), id)
    .run();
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

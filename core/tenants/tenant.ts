import type { RecordsEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { seal, unseal } from "./secrets.ts";

import { type Tenant, TenantPolicy, TenantSecrets, TenantSettings } from "./settings.ts";

export * from "./settings.ts";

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
  if (!row) throw new AgentikasError("not-found", `There is no tenant "${id}". Create it with POST /admin/tenants.`);
  return tenantOfRow(env, row);
}

export async function saveTenant(env: RecordsEnv, { id, settings, policy, secrets }: Tenant): Promise<void> {
  await env.RECORDS.prepare("UPDATE tenants SET settings = ?, policy = ?, secrets = ? WHERE id = ?")
    .bind(JSON.stringify(settings), JSON.stringify(policy), await seal(env.AGENTIKAS_SECRET_KEY, id, secrets), id)
    .run();
}

export async function createTenant(env: RecordsEnv, id: string): Promise<void> {
  const { meta } = await env.RECORDS.prepare(
    "INSERT OR IGNORE INTO tenants (id, settings, policy, created_at) VALUES (?, '{}', '{}', ?)",
  )
    .bind(id, Date.now())
    .run();
  if (!meta.changes) throw new AgentikasError("conflict", `The tenant "${id}" already exists.`);
}

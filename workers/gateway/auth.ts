import { timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import { AgentikasError } from "#core/errors.ts";
import { sha256 } from "#core/hash.ts";
import type { KeyRole } from "#core/tenants/keys.ts";
import { loadTenant, type Tenant, type TenantRow, tenantOfRow } from "#core/tenants/tenant.ts";
import type { Env } from "./env.ts";
import type { Access, Caller } from "./route.ts";

const isAdminToken = (env: Env, key: string): boolean =>
  Boolean(env.AGENTIKAS_ADMIN_TOKEN) &&
  timingSafeEqual(Buffer.from(sha256(key)), Buffer.from(sha256(env.AGENTIKAS_ADMIN_TOKEN)));

export async function authorise(c: Context<{ Bindings: Env }>, access: Access): Promise<Caller> {
  const { env } = c;
  const id = c.req.param("tenant");
  if (access === "public") return { admin: false, tenant: undefined as unknown as Tenant };
  const key = /^Bearer +(\S+)/i.exec(c.req.header("authorization") ?? "")?.[1];
  if (!key) throw new AgentikasError("unauthorized", "Send a key as `Authorization: Bearer KEY`.");
  if (isAdminToken(env, key)) return { admin: true, tenant: (id && (await loadTenant(env, id))) as Tenant };
  const row = await env.RECORDS.prepare(
    "SELECT tenants.*, role FROM api_keys JOIN tenants ON tenants.id = tenant WHERE hash = ?",
  )
    .bind(sha256(key))
    .first<TenantRow & { role: KeyRole }>();
  if (!row) throw new AgentikasError("unauthorized", "That key is not known. It may have been revoked.");
  if (access === "admin") throw new AgentikasError("forbidden", "This needs the admin token.");
  if (row.id !== id) throw new AgentikasError("forbidden", "That key belongs to another tenant.");
  if (access === "write" && row.role === "read") throw new AgentikasError("forbidden", "That key can only read.");
  return { admin: false, tenant: await tenantOfRow(env, row) };
}

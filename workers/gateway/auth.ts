import { timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import { AgentikasError } from "#core/errors.ts";
import { sha256 } from "#core/hash.ts";
import type { KeyRole } from "#core/tenants/keys.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import { loadTenant, type TenantRow, tenantOfRow } from "#core/tenants/tenant.ts";
import type { Env } from "./env.ts";
import type { Access, Caller } from "./route.ts";
import { readCookie, requireOwnOrigin } from "./session/cookie.ts";
import { findSession } from "./session/store.ts";

export const isAdminToken = (env: Env, key: string): boolean =>
  Boolean(env.AGENTIKAS_ADMIN_TOKEN) &&
  timingSafeEqual(Buffer.from(sha256(key)), Buffer.from(sha256(env.AGENTIKAS_ADMIN_TOKEN)));

/** A session asks this on every request too, so it ends when its key does. */
export const keyHolder = (env: Env, hash: string): Promise<(TenantRow & { role: KeyRole }) | null> =>
  env.RECORDS.prepare("SELECT tenants.*, role FROM api_keys JOIN tenants ON tenants.id = tenant WHERE hash = ?")
    .bind(hash)
    .first();

export const unknownKey = (): AgentikasError =>
  new AgentikasError("unauthorized", "That key is not known. It may have been revoked.");

function requireTenant(access: Access, own: string, asked: string | undefined): void {
  if (access === "admin") throw new AgentikasError("forbidden", "This needs the admin token.");
  if (own !== asked) throw new AgentikasError("forbidden", "That key belongs to another tenant.");
}

async function byKey(env: Env, hash: string, access: Access, id: string | undefined): Promise<Caller> {
  const row = await keyHolder(env, hash);
  if (!row) throw unknownKey();
  requireTenant(access, row.id, id);
  if (access === "write" && row.role === "read") throw new AgentikasError("forbidden", "That key can only read.");
  return { admin: false, tenant: await tenantOfRow(env, row) };
}

export async function authorise(c: Context<{ Bindings: Env }>, access: Access): Promise<Caller> {
  const { env } = c;
  const id = c.req.param("tenant");
  if (access === "public") return { admin: false, tenant: undefined as unknown as Tenant };
  const key = /^Bearer +(\S+)/i.exec(c.req.header("authorization") ?? "")?.[1];
  if (key && isAdminToken(env, key)) return { admin: true, tenant: (id && (await loadTenant(env, id))) as Tenant };
  if (key) return byKey(env, sha256(key), access, id);

  const token = readCookie(c);
  if (!token) throw new AgentikasError("unauthorized", "Send a key as `Authorization: Bearer KEY`.");
  if (!["GET", "HEAD"].includes(c.req.method)) requireOwnOrigin(c);
  const session = await findSession(env, token);
  if (!session) throw new AgentikasError("unauthorized", "The session has ended. Sign in again.");
  if (session.key_hash) return byKey(env, session.key_hash, access, id);
  requireTenant(access, session.tenant, id);
  return { admin: true, tenant: await loadTenant(env, session.tenant) };
}

import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { sha256 } from "#core/hash.ts";
import { log } from "#core/log.ts";
import { KeyView, NewKey } from "#core/schemas/operations.ts";
import { issueKey, KeyRole, newApiKey } from "#core/tenants/keys.ts";
import type { Env } from "../env.ts";
import { route } from "../route.ts";

const SHOWN = "id, name, role, created_at";

/** By its id or by its SHA-256, which whoever has found a leaked key can work out. */
async function findKey(env: Env, tenant: string, id: string): Promise<KeyView> {
  const key = await env.RECORDS.prepare(`SELECT ${SHOWN} FROM api_keys WHERE tenant = ? AND ? IN (id, hash)`)
    .bind(tenant, id)
    .first<KeyView>();
  if (!key) throw new AgentikasError("not-found", `There is no key "${id}". Give an id from the list of keys.`);
  return key;
}

export const KEY_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/keys",
    access: "read",
    summary: "The tenant's keys, without the keys themselves",
    response: z.object({ keys: z.array(KeyView) }),
    async handle({ env, tenant }) {
      const query = env.RECORDS.prepare(`SELECT ${SHOWN} FROM api_keys WHERE tenant = ? ORDER BY created_at, id`);
      return { keys: (await query.bind(tenant.id).all()).results };
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/keys",
    access: "write",
    summary: "Create a key. It is shown only this once",
    body: z.strictObject({ name: z.string().trim().min(1).max(100), role: KeyRole.default("read") }),
    response: NewKey,
    async handle({ env, tenant, body }) {
      const { id, api_key } = await issueKey(env, tenant.id, body);
      log("key-created", { tenant: tenant.id, key: id, role: body.role });
      return { ...(await findKey(env, tenant.id, id)), api_key };
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/keys/:id/rotate",
    access: "write",
    summary: "Replace a key. The old one stops working at once",
    response: NewKey,
    async handle({ env, tenant, param }) {
      const { id } = await findKey(env, tenant.id, param("id"));
      const api_key = newApiKey();
      await env.RECORDS.prepare("UPDATE api_keys SET hash = ?, created_at = ? WHERE tenant = ? AND id = ?")
        .bind(sha256(api_key), Date.now(), tenant.id, id)
        .run();
      log("key-rotated", { tenant: tenant.id, key: id });
      return { ...(await findKey(env, tenant.id, id)), api_key };
    },
  }),
  route({
    method: "DELETE",
    path: "/t/:tenant/keys/:id",
    access: "write",
    summary: "Revoke a key. Only the admin can revoke the last one that writes",
    response: z.object({ id: z.string() }),
    async handle({ env, tenant, admin, param }) {
      const { id } = await findKey(env, tenant.id, param("id"));
      const { meta } = await env.RECORDS.prepare(
        `DELETE FROM api_keys WHERE tenant = ?1 AND id = ?2
         AND (?3 OR role = 'read' OR EXISTS (SELECT 1 FROM api_keys WHERE tenant = ?1 AND id != ?2 AND role = 'write'))`,
      )
        .bind(tenant.id, id, Number(admin))
        .run();
      if (!meta.changes)
        throw new AgentikasError(
          "conflict",
          "That is the last key that can write. Rotate it, or create another first.",
        );
      log("key-revoked", { tenant: tenant.id, key: id });
      return { id };
    },
  }),
];

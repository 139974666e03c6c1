import { createHmac, randomBytes } from "node:crypto";
import { sha256 } from "#core/hash.ts";
import type { Env } from "../env.ts";

const DAY_MS = 86_400_000;
export const LIFETIME_MS = { link: DAY_MS, session: 30 * DAY_MS };

/** What a token stands for. With no `key_hash`, the admin token stands behind it. */
export interface Grant {
  tenant: string;
  key_hash: string | null;
}

/** An admin's token is stored under a hash that depends on the admin token, so changing that ends them all. */
const adminHash = (env: Env, token: string): string =>
  createHmac("sha256", env.AGENTIKAS_ADMIN_TOKEN ?? "")
    .update(token)
    .digest("hex");

export async function issueToken(env: Env, kind: keyof typeof LIFETIME_MS, grant: Grant): Promise<string> {
  const token = randomBytes(32).toString("base64url");
  const now = Date.now();
  await env.RECORDS.batch([
    env.RECORDS.prepare("DELETE FROM sessions WHERE expires_at < ?").bind(now),
    env.RECORDS.prepare("INSERT INTO sessions (hash, tenant, kind, key_hash, expires_at) VALUES (?, ?, ?, ?, ?)").bind(
      grant.key_hash ? sha256(token) : adminHash(env, token),
      grant.tenant,
      kind,
      grant.key_hash,
      now + LIFETIME_MS[kind],
    ),
  ]);
  return token;
}

const LIVE = "hash IN (?, ?) AND kind = ? AND expires_at > ?";

const grantOf = (env: Env, sql: string, kind: keyof typeof LIFETIME_MS, token: string): Promise<Grant | null> =>
  env.RECORDS.prepare(sql).bind(sha256(token), adminHash(env, token), kind, Date.now()).first<Grant>();

export const findSession = (env: Env, token: string): Promise<Grant | null> =>
  grantOf(env, `SELECT tenant, key_hash FROM sessions WHERE ${LIVE}`, "session", token);

/** One statement reads and deletes, so that of two who race for a link only one gets it. */
export const spendToken = (env: Env, kind: keyof typeof LIFETIME_MS, token: string): Promise<Grant | null> =>
  grantOf(env, `DELETE FROM sessions WHERE ${LIVE} RETURNING tenant, key_hash`, kind, token);

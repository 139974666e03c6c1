import { randomBytes } from "node:crypto";
import type { RecordsEnv } from "../env.ts";
import { sha256 } from "../hash.ts";
import { KeyRole } from "../schemas/operations.ts";

export { KeyRole };

export const newApiKey = (): string => `ak_${randomBytes(32).toString("base64url")}`;

/** Only the hash is stored, so this is the one time that the key can be seen. */
export async function issueKey(
  env: RecordsEnv,
  tenant: string,
  { name, role }: { name: string; role: KeyRole },
): Promise<{ id: string; api_key: string }> {
  const key = { id: randomBytes(6).toString("hex"), api_key: newApiKey() };
  await env.RECORDS.prepare("INSERT INTO api_keys (hash, id, tenant, name, role, created_at) VALUES (?, ?, ?, ?, ?, ?)")
    .bind(sha256(key.api_key), key.id, tenant, name, role, Date.now())
    .run();
  return key;
}

import type { RecordsEnv, StorageEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { shortHash } from "../hash.ts";
import { objectKey } from "./artifacts.ts";

/** The owner of the skills that every tenant starts from. No tenant can have this id. */
export const INSTALLATION = "";
export const TEAM_FILE = "team.yaml";

const MAX_REMEMBERED = 200;
/** By tenant and hash. Content under a hash never changes. */
const remembered = new Map<string, string>();

const keyOf = (owner: string, hash: string): string => objectKey(owner || "_installation", `skills/${hash}`);

/** Name to hash of the skills in force for a tenant: its own over the installation's. */
export async function skillsInForce(env: Pick<RecordsEnv, "RECORDS">, tenant: string): Promise<Record<string, string>> {
  const { results } = await env.RECORDS.prepare(
    "SELECT name, hash, max(seq) FROM skill_versions WHERE tenant IN ('', ?) GROUP BY tenant, name ORDER BY tenant",
  )
    .bind(tenant)
    .all<{ name: string; hash: string }>();
  // An empty hash withdraws an owner's version.
  return Object.fromEntries(results.filter(({ hash }) => hash).map(({ name, hash }) => [name, hash]));
}

export async function readSkill(env: StorageEnv, tenant: string, hash: string): Promise<string> {
  const known = remembered.get(keyOf(INSTALLATION, hash)) ?? remembered.get(keyOf(tenant, hash));
  if (known !== undefined) return known;
  const object = (await env.ARTIFACTS.get(keyOf(INSTALLATION, hash))) ?? (await env.ARTIFACTS.get(keyOf(tenant, hash)));
  if (!object) throw new AgentikasError("not-found", `No skill has the version ${hash}.`);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  const text = await object.text();
  remembered.set(object.key, text);
  return text;
}

/** Puts these texts in force for `owner`, from the next task on. `null` withdraws the owner's version. */
export async function saveSkills(
  env: StorageEnv & Pick<RecordsEnv, "RECORDS">,
  owner: string,
  texts: Record<string, string | null>,
  note: string,
): Promise<void> {
  const current = await skillsInForce(env, owner);
  const changed = Object.entries(texts)
    .map(([name, text]) => ({ name, text, hash: text === null ? "" : shortHash(text) }))
    .filter(({ name, hash }) => current[name] !== hash);
  if (!changed.length) return;
  await Promise.all(changed.map(({ text, hash }) => text !== null && env.ARTIFACTS.put(keyOf(owner, hash), text)));
  const insert = env.RECORDS.prepare(
    "INSERT INTO skill_versions (tenant, name, hash, note, created_at) VALUES (?, ?, ?, ?, ?)",
  );
  await env.RECORDS.batch(changed.map(({ name, hash }) => insert.bind(owner, name, hash, note, Date.now())));
}

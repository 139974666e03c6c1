import type { RecordsEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { RepoSettings, withoutSecrets } from "./repo-settings.ts";
import { seal, unseal } from "./secrets.ts";

export interface Repo extends RepoSettings {
  tenant: string;
  name: string;
  /** Registered by the admin, so it may be a local path or a private address. */
  trusted: boolean;
}

interface RepoRow {
  name: string;
  secrets: string;
  trusted: number;
}

async function columnsOf(env: RecordsEnv, { tenant, name, trusted, ...settings }: Repo): Promise<unknown[]> {
  const sealed = await seal(env.AGENTIKAS_SECRET_KEY, tenant, settings);
  return [JSON.stringify(withoutSecrets(settings)), sealed, Number(trusted), tenant, name];
}

export async function saveRepo(env: RecordsEnv, repo: Repo): Promise<void> {
  await env.RECORDS.prepare(
    "INSERT OR REPLACE INTO repos (settings, secrets, trusted, tenant, name) VALUES (?, ?, ?, ?, ?)",
  )
    .bind(...(await columnsOf(env, repo)))
    .run();
}

/** If another change got in first, `change` is asked again, so that both hold. */
export async function changeRepo(
  env: RecordsEnv,
  tenant: string,
  name: string,
  change: (old: Repo) => Repo,
): Promise<Repo> {
  const row = await rowOf(env, tenant, name);
  const repo = change(await repoOfRow(env, tenant, row));
  const { meta } = await env.RECORDS.prepare(
    "UPDATE repos SET settings = ?, secrets = ?, trusted = ? WHERE tenant = ? AND name = ? AND secrets = ?",
  )
    .bind(...(await columnsOf(env, repo)), row.secrets)
    .run();
  return meta.changes ? repo : changeRepo(env, tenant, name, change);
}

/** Each repository's settings, without secrets. */
export async function listRepos(
  env: RecordsEnv,
  tenant: string,
): Promise<({ name: string } & Record<string, unknown>)[]> {
  const { results } = await env.RECORDS.prepare("SELECT name, settings FROM repos WHERE tenant = ? ORDER BY name")
    .bind(tenant)
    .all<{ name: string; settings: string }>();
  return results.map(({ name, settings }) => ({ name, ...JSON.parse(settings) }));
}

async function repoOfRow(env: RecordsEnv, tenant: string, { name, secrets, trusted }: RepoRow): Promise<Repo> {
  const settings = RepoSettings.parse(await unseal(env.AGENTIKAS_SECRET_KEY, tenant, secrets));
  return { ...settings, tenant, name, trusted: Boolean(trusted) };
}

/** With no name, the tenant's only repository. */
export async function loadRepo(env: RecordsEnv, tenant: string, name?: string): Promise<Repo> {
  return repoOfRow(env, tenant, await rowOf(env, tenant, name));
}

async function rowOf(env: RecordsEnv, tenant: string, name?: string): Promise<RepoRow> {
  const { results } = await env.RECORDS.prepare(
    "SELECT name, secrets, trusted FROM repos WHERE tenant = ?1 AND (?2 IS NULL OR name = ?2) LIMIT 2",
  )
    .bind(tenant, name ?? null)
    .all<RepoRow>();
  const [row, another] = results;
  if (row && !another) return row;
  const known = (await listRepos(env, tenant)).map((repo) => repo.name).join(", ");
  if (another) throw new AgentikasError("repo-required", `Say which repository with "repo". Registered: ${known}.`);
  throw new AgentikasError(
    "repo-unknown",
    `${name ? `There is no repository "${name}"` : "No repository is registered"}. ` +
      `Register it with PUT /t/${tenant}/repos/${name ?? "NAME"}.${known && ` Registered: ${known}.`}`,
  );
}

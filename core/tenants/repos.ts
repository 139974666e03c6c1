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

export async function saveRepo(env: RecordsEnv, { tenant, name, trusted, ...settings }: Repo): Promise<void> {
  const sealed = await seal(env.AGENTIKAS_SECRET_KEY, tenant, settings);
  await env.RECORDS.prepare(
    "INSERT OR REPLACE INTO repos (tenant, name, settings, secrets, trusted) VALUES (?, ?, ?, ?, ?)",
  )
    .bind(tenant, name, JSON.stringify(withoutSecrets(settings)), sealed, Number(trusted))
    .run();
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

/** With no name, the tenant's only repository. */
export async function loadRepo(env: RecordsEnv, tenant: string, name?: string): Promise<Repo> {
  const { results } = await env.RECORDS.prepare(
    "SELECT name, secrets, trusted FROM repos WHERE tenant = ?1 AND (?2 IS NULL OR name = ?2) LIMIT 2",
  )
    .bind(tenant, name ?? null)
    .all<{ name: string; secrets: string; trusted: number }>();
  const [row, another] = results;
  if (row && !another) {
    const settings = RepoSettings.parse(await unseal(env.AGENTIKAS_SECRET_KEY, tenant, row.secrets));
    return { ...settings, tenant, name: row.name, trusted: Boolean(row.trusted) };
  }
  const known = (await listRepos(env, tenant)).map((repo) => repo.name).join(", ");
  if (another) throw new AgentikasError("repo-required", `Say which repository with "repo". Registered: ${known}.`);
  throw new AgentikasError(
    "repo-unknown",
    `${name ? `There is no repository "${name}"` : "No repository is registered"}. ` +
      `Register it with PUT /t/${tenant}/repos/${name ?? "NAME"}.${known && ` Registered: ${known}.`}`,
  );
}

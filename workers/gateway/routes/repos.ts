import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { requirePublicUrl } from "#core/tenants/addresses.ts";
import { RepoSettings, withoutSecrets } from "#core/tenants/repo-settings.ts";
import { changeRepo, listRepos, loadRepo, type Repo, saveRepo } from "#core/tenants/repos.ts";
import { Name } from "#core/tenants/settings.ts";
import { merged, nullable } from "../partial-update.ts";
import { parse, route } from "../route.ts";

/** People paste URLs with a token in them. It is kept as a secret, and the URL without it. */
function liftCredentials(settings: RepoSettings): RepoSettings {
  const url = URL.parse(settings.url);
  if (!url?.protocol.startsWith("http") || !(url.username || url.password)) return settings;
  const [username, password] = [url.username, url.password].map(decodeURIComponent) as [string, string];
  Object.assign(url, { username: "", password: "" });
  const git_credentials = password ? { username, password } : { username: "x-access-token", password: username };
  return { ...settings, url: url.href, git_credentials };
}

function requirePublic({ url, forge, registries, allowed_hosts }: RepoSettings): void {
  requirePublicUrl("url", url);
  if (forge) requirePublicUrl("forge.api_url", forge.api_url);
  for (const registry of registries) requirePublicUrl("registries", registry.url);
  for (const host of allowed_hosts) requirePublicUrl("allowed_hosts", `https://${host}`);
}

const ADDRESSES = ["url", "forge", "registries", "allowed_hosts"] as const;

function checked(given: RepoSettings, as: Pick<Repo, "tenant" | "name" | "trusted">): Repo {
  const settings = liftCredentials(given);
  if (settings.url.startsWith("-")) throw new AgentikasError("invalid-request", "url: That is not a git URL.");
  if (!as.trusted) requirePublic(settings);
  return { ...settings, ...as };
}

const shown = ({ tenant: _, trusted: __, name, ...settings }: Repo): object => ({ name, ...withoutSecrets(settings) });

export const REPO_ROUTES = [
  route({
    method: "PUT",
    path: "/t/:tenant/repos/:name",
    access: "write",
    summary: "Register a repository, or replace its settings",
    body: RepoSettings,
    async handle({ env, tenant, admin, param, body }) {
      const { name } = parse(z.object({ name: Name }), { name: param("name") });
      const repo = checked(body, { tenant: tenant.id, name, trusted: admin });
      await saveRepo(env, repo);
      return shown(repo);
    },
  }),
  route({
    method: "PATCH",
    path: "/t/:tenant/repos/:name",
    access: "write",
    summary: "Change some of a repository's settings; null removes one",
    body: z.strictObject(nullable(RepoSettings.shape)),
    async handle({ env, tenant, admin, param, body }) {
      const repo = await changeRepo(env, tenant.id, param("name"), (old) => {
        // A stored secret must not follow an address that is changed without it.
        const kept = "url" in body && body.url !== old.url ? { ...old, git_credentials: null, forge: null } : old;
        const settings = parse(RepoSettings, merged(kept, body, RepoSettings.shape));
        const moved = ADDRESSES.some(
          (field) => field in body && JSON.stringify(settings[field]) !== JSON.stringify(old[field]),
        );
        return checked(settings, { tenant: tenant.id, name: old.name, trusted: moved ? admin : old.trusted });
      });
      return shown(repo);
    },
  }),
  route({
    method: "GET",
    path: "/t/:tenant/repos",
    access: "read",
    summary: "The tenant's repositories, without secrets",
    handle: async ({ env, tenant }) => ({ repos: await listRepos(env, tenant.id) }),
  }),
  route({
    method: "DELETE",
    path: "/t/:tenant/repos/:name",
    access: "write",
    summary: "Forget a repository and its caches. Its tasks and artifacts stay",
    async handle({ env, tenant, param }) {
      const { name } = await loadRepo(env, tenant.id, param("name"));
      await env.RECORDS.prepare("DELETE FROM repos WHERE tenant = ? AND name = ?").bind(tenant.id, name).run();
      await env.SANDBOX.forget({ tenant: tenant.id, repo: name });
      return { name };
    },
  }),
];

import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { log } from "#core/log.ts";
import { TenantView } from "#core/schemas/operations.ts";
import { requirePublicUrl } from "#core/tenants/addresses.ts";
import { issueKey } from "#core/tenants/keys.ts";
import {
  CapChanges,
  capsOf,
  Name,
  PolicyChanges,
  type Tenant,
  TenantSecrets,
  TenantSettings,
} from "#core/tenants/settings.ts";
import { changePolicy, changeSettings, createTenant, loadTenant } from "#core/tenants/tenant.ts";
import type { Env } from "../env.ts";
import { merged, nullable, withoutNulls } from "../partial-update.ts";
import { parse, route } from "../route.ts";
import { teamInForce } from "../team.ts";

const HttpUrl = z.url({ protocol: /^https?$/, error: "Give a URL that starts with http:// or https://." });
const Word = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, "Give it as one word of plain ASCII.");

/** Stricter than what is stored, so that a slip is refused now and not met by a task. */
const SettingsChanges = z.strictObject(
  nullable({
    ...TenantSettings.shape,
    caps: CapChanges,
    tiers: z.record(z.string(), Word.nullable()),
    anthropic_base_url: HttpUrl,
    local_llm: TenantSettings.shape.local_llm.unwrap().extend({ url: HttpUrl, model: z.string().trim().min(1) }),
    anthropic_api_key: Word,
    local_llm_api_key: Word,
  }),
);
type SettingsChanges = z.infer<typeof SettingsChanges>;

const addressesIn = ({
  anthropic_base_url,
  local_llm,
}: SettingsChanges): Record<string, string | null | undefined> => ({
  anthropic_base_url,
  local_llm: local_llm?.url,
});

function withChanges(tenant: Tenant, changes: SettingsChanges): Pick<Tenant, "settings" | "secrets"> {
  const oneByOne = (field: "caps" | "tiers"): object =>
    changes[field] === null ? {} : withoutNulls({ ...tenant.settings[field], ...changes[field] });
  const settings = parse(TenantSettings, {
    ...merged(tenant.settings, changes, TenantSettings.shape),
    caps: oneByOne("caps"),
    tiers: oneByOne("tiers"),
  });
  // A stored key must not follow an address that is changed without it.
  const [before, after] = [addressesIn(tenant.settings), addressesIn(settings)];
  const kept = {
    anthropic_api_key: before.anthropic_base_url === after.anthropic_base_url ? tenant.secrets.anthropic_api_key : null,
    local_llm_api_key: before.local_llm === after.local_llm ? tenant.secrets.local_llm_api_key : null,
  };
  return { settings, secrets: parse(TenantSecrets, merged(kept, changes, TenantSecrets.shape)) };
}

async function shown(env: Env, tenant: Tenant): Promise<object> {
  const { id, settings, policy, secrets } = tenant;
  const tiers = Object.entries((await teamInForce(env, id)).team.tiers);
  return {
    id,
    ...settings,
    policy,
    caps_in_force: capsOf(tenant),
    tiers_in_force: Object.fromEntries(tiers.map(([tier, model]) => [tier, settings.tiers[tier] ?? model])),
    secrets_set: Object.keys(secrets),
  };
}

/** Puts a saved change into effect, and gives the tenant as it now is. */
async function afterChange(env: Env, before: Tenant): Promise<object> {
  const tenant = await loadTenant(env, before.id);
  const { running_tasks } = capsOf(tenant);
  if (running_tasks !== capsOf(before).running_tasks)
    await env.TENANTS.getByName(tenant.id).resize(tenant.id, running_tasks);
  return shown(env, tenant);
}

/** One that is stored already may stay, though the team has dropped it. */
async function requireKnownTiers(env: Env, tenant: Tenant, tiers: object): Promise<void> {
  const known = Object.keys((await teamInForce(env, tenant.id)).team.tiers);
  const allowed = [...known, ...Object.keys(tenant.settings.tiers)];
  const unknown = Object.keys(tiers).find((tier) => !allowed.includes(tier));
  if (unknown !== undefined)
    throw new AgentikasError(
      "invalid-request",
      `tiers: There is no tier "${unknown}". The tiers are ${known.join(", ")}.`,
    );
}

export const TENANT_ROUTES = [
  route({
    method: "POST",
    path: "/admin/tenants",
    access: "admin",
    summary: "Create a tenant and its first key",
    body: PolicyChanges.extend({ id: Name }),
    response: z.object({ id: z.string(), api_key: z.string() }),
    async handle({ env, body: { id, ...policy } }) {
      await createTenant(env, id, policy);
      log("tenant-created", { tenant: id, ...policy });
      return { id, api_key: (await issueKey(env, id, { name: "first", role: "write" })).api_key };
    },
  }),
  route({
    method: "PATCH",
    path: "/admin/tenants/:tenant",
    access: "admin",
    summary: "Set a tenant's ceilings, its use of the operator's models, or its suspension",
    body: PolicyChanges,
    response: TenantView,
    async handle({ env, tenant, body }) {
      await changePolicy(env, tenant.id, body);
      log("policy-changed", { tenant: tenant.id, ...body });
      return afterChange(env, tenant);
    },
  }),
  route({
    method: "GET",
    path: "/t/:tenant/settings",
    access: "read",
    summary: "The tenant's settings, without secrets",
    response: TenantView,
    handle: ({ env, tenant }) => shown(env, tenant),
  }),
  route({
    method: "PATCH",
    path: "/t/:tenant/settings",
    access: "write",
    summary: "Change the tenant's models, model keys and caps",
    body: SettingsChanges,
    response: TenantView,
    async handle({ env, tenant, admin, body }) {
      await requireKnownTiers(env, tenant, body.tiers ?? {});
      for (const [field, url] of Object.entries(addressesIn(body))) if (url && !admin) requirePublicUrl(field, url);
      await changeSettings(env, tenant.id, (current) => withChanges(current, body));
      log("settings-changed", { tenant: tenant.id, fields: Object.keys(body), admin });
      return afterChange(env, tenant);
    },
  }),
];

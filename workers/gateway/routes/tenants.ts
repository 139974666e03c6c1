import * as z from "zod";
import { requirePublicUrl } from "#core/tenants/addresses.ts";
import { issueKey } from "#core/tenants/keys.ts";
import {
  capsOf,
  createTenant,
  Name,
  saveTenant,
  type Tenant,
  TenantPolicy,
  TenantSecrets,
  TenantSettings,
} from "#core/tenants/tenant.ts";
import { merged, nullable } from "../partial-update.ts";
import { parse, route } from "../route.ts";

const shown = (tenant: Tenant): object => ({
  id: tenant.id,
  ...tenant.settings,
  policy: tenant.policy,
  caps_in_force: capsOf(tenant),
  secrets_set: Object.keys(tenant.secrets),
});

export const TENANT_ROUTES = [
  route({
    method: "POST",
    path: "/admin/tenants",
    access: "admin",
    summary: "Create a tenant and its first key",
    body: z.object({ id: Name }),
    response: z.object({ id: z.string(), api_key: z.string() }),
    async handle({ env, body: { id } }) {
      await createTenant(env, id);
      return { id, api_key: (await issueKey(env, id, { name: "first", role: "write" })).api_key };
    },
  }),
  route({
    method: "PATCH",
    path: "/admin/tenants/:tenant",
    access: "admin",
    summary: "Set a tenant's ceilings, its use of the operator's models, or its suspension",
    body: z.strictObject(nullable(TenantPolicy.shape)),
    async handle({ env, tenant, body }) {
      tenant.policy = parse(TenantPolicy, merged(tenant.policy, body, TenantPolicy.shape));
      await saveTenant(env, tenant);
      return shown(tenant);
    },
  }),
  route({
    method: "GET",
    path: "/t/:tenant/settings",
    access: "read",
    summary: "The tenant's settings, without secrets",
    handle: async ({ tenant }) => shown(tenant),
  }),
  route({
    method: "PATCH",
    path: "/t/:tenant/settings",
    access: "write",
    summary: "Change the tenant's models, model keys and caps",
    body: z.strictObject(nullable({ ...TenantSettings.shape, ...TenantSecrets.shape })),
    async handle({ env, tenant, admin, body }) {
      const settings = parse(TenantSettings, merged(tenant.settings, body, TenantSettings.shape));
      const urls = { anthropic_base_url: settings.anthropic_base_url, local_llm: settings.local_llm?.url };
      for (const [field, url] of Object.entries(urls)) if (url && !admin && field in body) requirePublicUrl(field, url);
      // A stored key must not follow an address that is changed without it.
      const kept = {
        anthropic_api_key:
          urls.anthropic_base_url === tenant.settings.anthropic_base_url ? tenant.secrets.anthropic_api_key : null,
        local_llm_api_key: urls.local_llm === tenant.settings.local_llm?.url ? tenant.secrets.local_llm_api_key : null,
      };
      const changed = {
        ...tenant,
        settings,
        secrets: parse(TenantSecrets, merged(kept, body, TenantSecrets.shape)),
      };
      await saveTenant(env, changed);
      return shown(changed);
    },
  }),
];

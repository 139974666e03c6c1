import { failureOf } from "#core/errors.ts";
import { claimDueTenants } from "#core/library/schedule.ts";
import { log } from "#core/log.ts";
import { loadTenant } from "#core/tenants/tenant.ts";
import type { Env } from "../env.ts";
import { startPass } from "./passes.ts";

export async function schedulePasses(env: Env): Promise<void> {
  for (const id of await claimDueTenants(env, Date.now())) {
    try {
      const tenant = await loadTenant(env, id);
      if (!tenant.policy.suspended) await startPass(env, tenant);
    } catch (error) {
      log("pass-not-started", { tenant: id, code: failureOf(error).code });
    }
  }
}

import { AgentikasError } from "#core/errors.ts";
import { capsOf } from "#core/tenants/settings.ts";
import { SUSPENDED } from "../../../durable-objects/tenant/budget.ts";
import type { Env } from "../env.ts";
import type { Access, Caller } from "../route.ts";

/** Requests that the Tenant object has counted already, and that this isolate may let through without asking. */
interface Lease {
  granted: number;
  left: number;
  until: number;
  perMinute: number;
}

const MAX_LEASES = 10_000;
const leases = new Map<string, Lease>();

/** Refuses a suspended tenant, and one past its rate. The count is exact across isolates, yet rarely costs a call. */
export async function throttle(env: Env, { admin, tenant }: Caller, access: Access): Promise<void> {
  if (admin || access === "public" || !tenant) return;
  if (tenant.policy.suspended) throw new AgentikasError("forbidden", SUSPENDED);
  const perMinute = capsOf(tenant).requests_per_minute;
  const current = (): Lease | undefined => {
    const lease = leases.get(tenant.id);
    return lease && lease.until > Date.now() && lease.perMinute === perMinute ? lease : undefined;
  };
  let lease = current();
  if (!lease || (lease.granted && !lease.left)) {
    // Leases start small and grow, so that an isolate which sees few requests holds few back from the others.
    const wanted = Math.min(2 * (lease?.granted ?? 0.5), Math.ceil(perMinute / 50));
    const { granted, until } = await env.TENANTS.getByName(tenant.id).lease(wanted, perMinute);
    lease = { granted, left: granted + (current()?.left ?? 0), until, perMinute };
    if (leases.size >= MAX_LEASES) leases.clear();
    leases.set(tenant.id, lease);
  }
  if (lease.left > 0) {
    lease.left--;
    return;
  }
  const retry_after_ms = Math.max(lease.until - Date.now(), 1);
  throw new AgentikasError(
    "rate-limited",
    `The tenant is past its ${perMinute} requests a minute. Try again in ${Math.ceil(retry_after_ms / 1000)} s.`,
    { retry: true, retry_after_ms },
  );
}

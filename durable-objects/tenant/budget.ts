import type { Failure } from "#core/errors.ts";
import type { Caps } from "#core/tenants/settings.ts";
import { dollars } from "#core/text.ts";

export interface Reservation {
  /** Names the call, so that a repeat replaces its reservation and is settled once. */
  call: string;
  /** The task whose cap it counts against. */
  account: string;
  uses: "model" | "runner";
  usd: number;
}

export interface Grant {
  usd: number;
  /** Which cap binds, and how to lift it. */
  limit: string;
  refusal?: Failure;
}

export interface Balance {
  task: { spent: number; reserved: number };
  month: { spent: number; reserved: number; runner_ms: number };
}

export const SUSPENDED = "The tenant is suspended. The admin can lift that.";

export const thisMonth = (): string => new Date().toISOString().slice(0, 7);

const RAISE = "Raise it in the tenant's settings or with `agentikas caps`; the admin sets the ceiling.";
const BUSY_MS = 250;

/** Grants the worst case of a call or, when no other call holds any of it, all that is left. */
export function decideGrant({ uses, usd }: Reservation, { task, month }: Balance, caps: Caps): Grant {
  const refuse = (message: string): Grant => ({
    usd: 0,
    limit: message,
    refusal: { code: "cap-reached", message, retry: false },
  });
  if (uses === "runner") {
    const spent = month.runner_ms >= caps.runner_minutes * 60_000;
    return spent
      ? refuse(`This month's ${caps.runner_minutes} runner minutes are used up. ${RAISE}`)
      : { usd: 0, limit: "" };
  }
  const [tightest] = [
    { ...task, cap: caps.task_usd, name: "task" },
    { ...month, cap: caps.month_usd, name: "month" },
  ]
    .map((pot) => ({ ...pot, free: pot.cap - pot.spent - pot.reserved }))
    .sort((a, b) => a.free - b.free);
  const { name, cap, spent, reserved, free } = tightest as NonNullable<typeof tightest>;
  const limit = `The ${name} has spent ${dollars(spent)} of its cap of ${dollars(cap)}. ${RAISE}`;
  if (usd === 0 || usd <= free) return { usd, limit };
  if (reserved > 0) {
    return {
      usd: 0,
      limit,
      refusal: { code: "budget-busy", message: "Other calls hold the budget.", retry: true, retry_after_ms: BUSY_MS },
    };
  }
  return free > 0 ? { usd: free, limit } : refuse(limit);
}

import * as z from "zod";
import { Usage } from "../steps/turn.ts";
import { Caps, TenantPolicy, TenantSecrets, TenantSettings } from "../tenants/settings.ts";

export const KeyRole = z.enum(["read", "write"]);
export type KeyRole = z.infer<typeof KeyRole>;

export const KeyView = z.object({ id: z.string(), name: z.string(), role: KeyRole, created_at: z.number() });
export type KeyView = z.infer<typeof KeyView>;

/** The one time that the key itself is shown. */
export const NewKey = KeyView.extend({ api_key: z.string() });
export type NewKey = z.infer<typeof NewKey>;

export const UsageLine = Usage.extend({ name: z.string(), calls: z.number() });
export type UsageLine = z.infer<typeof UsageLine>;

export const UsageReport = z.object({
  /** Months and days are UTC's. */
  month: z.string(),
  usd: z.number(),
  /** Held for model calls that are under way. */
  reserved_usd: z.number(),
  runner_minutes: z.number(),
  caps: Caps,
  by_day: z.array(UsageLine),
  by_model: z.array(UsageLine),
  by_agent: z.array(UsageLine),
});
export type UsageReport = z.infer<typeof UsageReport>;

/** A tenant's settings, without its secrets. */
export const TenantView = TenantSettings.extend({
  id: z.string(),
  policy: TenantPolicy,
  caps_in_force: Caps,
  tiers_in_force: z.record(z.string(), z.string()),
  secrets_set: z.array(TenantSecrets.keyof()),
});
export type TenantView = z.infer<typeof TenantView>;

export const TenantPage = z.object({
  tenants: z.array(
    z.object({
      id: z.string(),
      created_at: z.number(),
      suspended: z.boolean(),
      deleting: z.boolean(),
      operator_models: z.boolean(),
      caps: Caps,
      /** In the month that was asked for. */
      usd: z.number(),
      runner_minutes: z.number(),
      active_tasks: z.number(),
    }),
  ),
  cursor: z.string().nullable(),
});
export type TenantPage = z.infer<typeof TenantPage>;

export const ExportPage = z.object({
  /** `from` is a table's name, `task` for a task with its events, or `object` for a stored file. */
  items: z.array(z.object({ from: z.string(), data: z.record(z.string(), z.unknown()) })),
  cursor: z.string().nullable(),
});
export type ExportPage = z.infer<typeof ExportPage>;

const TaskRef = z.object({ tenant: z.string(), task: z.string() });

export const SweepReport = z.object({
  tasks_checked: z.number(),
  /** Tasks that had not moved for a long time, and were woken. */
  stalled: z.array(TaskRef),
  /** Tasks with events that a listener has failed to take. They are tried again. */
  undelivered: z.array(TaskRef),
  unreachable: z.array(TaskRef),
  slots_freed: z.number(),
  tenants_deleted: z.number(),
  /** Leftover workspaces and evicted caches. */
  runner: z.unknown(),
});
export type SweepReport = z.infer<typeof SweepReport>;

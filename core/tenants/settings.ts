import * as z from "zod";

export const Name = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,62}$/i, "Use up to 63 letters, digits, dots, dashes and underscores.");

export const Caps = z.strictObject({
  task_usd: z.number().nonnegative(),
  month_usd: z.number().nonnegative(),
  running_tasks: z.int().positive(),
  queued_tasks: z.int().nonnegative(),
  requests_per_minute: z.int().positive(),
  runner_minutes: z.number().nonnegative(),
});
export type Caps = z.infer<typeof Caps>;

const DEFAULT_CEILINGS: Caps = {
  task_usd: 5,
  month_usd: 100,
  running_tasks: 4,
  queued_tasks: 100,
  requests_per_minute: 3000,
  runner_minutes: 3000,
};

/** What only the admin sets. */
export const TenantPolicy = z.strictObject({
  ceilings: Caps.partial().default({}),
  /** Whether the tenant may use the installation's own model key and local model server. */
  operator_models: z.boolean().default(true),
  suspended: z.boolean().default(false),
});
export type TenantPolicy = z.infer<typeof TenantPolicy>;

/** What is not named stays, and `null` goes back to the default. */
export const CapChanges = z.strictObject(
  Object.fromEntries(Object.entries(Caps.shape).map(([name, cap]) => [name, cap.nullish()])),
);

export const PolicyChanges = z.strictObject({
  ceilings: CapChanges.nullish(),
  operator_models: z.boolean().nullish(),
  suspended: z.boolean().nullish(),
});
export type PolicyChanges = z.infer<typeof PolicyChanges>;

/** What a tenant sets. */
export const TenantSettings = z.strictObject({
  caps: Caps.partial().default({}),
  /** Tier to model id, over those of `team.yaml`. */
  tiers: z.record(z.string(), z.string()).default({}),
  mode: z.enum(["live", "local"]).optional(),
  fallback: z.literal("local").optional(),
  anthropic_base_url: z.url().optional(),
  local_llm: z
    .strictObject({ url: z.url(), model: z.string(), context_tokens: z.int().positive().optional() })
    .optional(),
});
export type TenantSettings = z.infer<typeof TenantSettings>;

export const TenantSecrets = z.strictObject({
  anthropic_api_key: z.string().trim().min(1).optional(),
  local_llm_api_key: z.string().trim().min(1).optional(),
});
export type TenantSecrets = z.infer<typeof TenantSecrets>;

export interface Tenant {
  id: string;
  settings: TenantSettings;
  policy: TenantPolicy;
  secrets: TenantSecrets;
}

/** The caps in force: the tenant's own, where they are under the admin's ceilings. */
export function capsOf({ settings, policy }: Pick<Tenant, "settings" | "policy">): Caps {
  const caps = { ...DEFAULT_CEILINGS, ...policy.ceilings };
  for (const name of Caps.keyof().options) caps[name] = Math.min(caps[name], settings.caps[name] ?? Infinity);
  return caps;
}

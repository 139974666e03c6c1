import * as z from "zod";
import { TenantPage, type UsageLine, UsageReport } from "#core/schemas/operations.ts";
import { Usage } from "#core/steps/turn.ts";
import { capsOf, TenantPolicy, TenantSettings } from "#core/tenants/settings.ts";
import { thisMonth } from "../../../durable-objects/tenant/budget.ts";
import { Page, route } from "../route.ts";

const SUMS = Usage.keyof()
  .options.map((column) => `total(${column}) AS ${column}`)
  .join(", ");

const Month = z
  .string()
  .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "Write it as YYYY-MM.")
  .optional();

function spanOf(month: string): [from: number, to: number] {
  const start = new Date(`${month}-01T00:00Z`);
  return [start.getTime(), start.setUTCMonth(start.getUTCMonth() + 1)];
}

interface TenantLine {
  id: string;
  settings: string;
  policy: string;
  created_at: number;
  usd: number;
  active_tasks: number;
  deleting: number;
}

export const USAGE_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/usage",
    access: "read",
    summary: "A month's spending against the caps, by day, model and agent",
    query: z.object({ month: Month }),
    response: UsageReport,
    async handle({ env, tenant, query: { month = thisMonth() } }) {
      const by = (name: string, order: string): D1PreparedStatement =>
        env.RECORDS.prepare(
          `SELECT ${name} AS name, count(*) AS calls, ${SUMS} FROM model_calls
           WHERE tenant = ? AND created_at >= ? AND created_at < ? GROUP BY 1 ORDER BY ${order}`,
        ).bind(tenant.id, ...spanOf(month));
      const [balance, lists] = await Promise.all([
        env.TENANTS.getByName(tenant.id).balance("", month),
        env.RECORDS.batch<UsageLine>([
          by("date(created_at / 1000, 'unixepoch')", "name"),
          by("model", "usd DESC"),
          by("agent", "usd DESC"),
        ]),
      ]);
      const [by_day, by_model, by_agent] = lists.map(({ results }) => results);
      const { spent, reserved, runner_ms } = balance.month;
      const totals = { usd: spent, reserved_usd: reserved, runner_minutes: runner_ms / 60_000 };
      return { month, ...totals, caps: capsOf(tenant), by_day, by_model, by_agent };
    },
  }),
  route({
    method: "GET",
    path: "/admin/tenants",
    access: "admin",
    summary: "Every tenant, with a month's spending",
    query: Page.extend({ month: Month }),
    response: TenantPage,
    async handle({ env, query: { cursor = "", limit, month = thisMonth() } }) {
      const { results } = await env.RECORDS.prepare(
        `SELECT id, settings, policy, created_at,
           (SELECT total(usd) FROM model_calls WHERE tenant = tenants.id AND model_calls.created_at >= ? AND model_calls.created_at < ?) AS usd,
           (SELECT count(*) FROM tasks WHERE tenant = tenants.id AND kind = 'request' AND state IN ('submitted', 'working')) AS active_tasks,
           EXISTS (SELECT 1 FROM deletions WHERE tenant = tenants.id) AS deleting
         FROM tenants WHERE id > ? ORDER BY id LIMIT ?`,
      )
        .bind(...spanOf(month), cursor, limit + 1)
        .all<TenantLine>();
      const lines = results.slice(0, limit).map(async ({ settings, policy: stored, deleting, ...line }) => {
        const policy = TenantPolicy.parse(JSON.parse(stored));
        const caps = capsOf({ policy, settings: TenantSettings.parse(JSON.parse(settings)) });
        const { suspended, operator_models } = policy;
        const runner_minutes = (await env.TENANTS.getByName(line.id).balance("", month)).month.runner_ms / 60_000;
        return { ...line, runner_minutes, suspended, operator_models, caps, deleting: Boolean(deleting) };
      });
      const tenants = await Promise.all(lines);
      return { tenants, cursor: results.length > limit ? tenants.at(-1)?.id : null };
    },
  }),
];

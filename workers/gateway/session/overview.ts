import { modeOf } from "#core/models/choose.ts";
import { Overview } from "#core/schemas/console.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import type { Env } from "../env.ts";
import { route } from "../route.ts";

function modeIfAny(env: Env, tenant: Tenant): Overview["mode"] {
  try {
    return modeOf(env, tenant, "project-explorer");
  } catch {
    return null;
  }
}

export const OVERVIEW_ROUTE = route({
  method: "GET",
  path: "/t/:tenant/overview",
  access: "read",
  summary: "How many tasks are in each state, and whether a model and the sample are at hand",
  response: Overview,
  async handle({ env, tenant }): Promise<Overview> {
    const { results } = await env.RECORDS.prepare(
      "SELECT state, count(*) AS count FROM tasks WHERE tenant = ? AND kind = 'request' GROUP BY state",
    )
      .bind(tenant.id)
      .all<{ state: string; count: number }>();
    return {
      counts: Object.fromEntries(results.map(({ state, count }) => [state, count])),
      mode: modeIfAny(env, tenant),
      sample: Boolean(env.AGENTIKAS_SAMPLE_URL),
    };
  },
});

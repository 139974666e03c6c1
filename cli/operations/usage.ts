import type { UsageLine, UsageReport } from "#core/schemas/operations.ts";
import { dollars, paragraphs } from "#core/text.ts";
import { connectTenant } from "../connect.ts";
import { type Options, print, table } from "./output.ts";

const section = (title: string, lines: UsageLine[]): string | undefined =>
  lines.length
    ? table([[title, "CALLS", "COST"], ...lines.map(({ name, calls, usd }) => [name, calls, dollars(usd)])])
    : undefined;

export async function showUsage(options: Options & { month?: string }): Promise<void> {
  const { api, base } = await connectTenant(options);
  const query = options.month ? `?month=${encodeURIComponent(options.month)}` : "";
  const usage = await api.call<UsageReport>("GET", `${base}/usage${query}`);
  const { month, usd, runner_minutes, caps } = usage;
  const total = `${month}: ${dollars(usd)} of ${dollars(caps.month_usd)}, and ${runner_minutes.toFixed(1)} of ${caps.runner_minutes} runner minutes.`;
  const sections = [section("DAY", usage.by_day), section("MODEL", usage.by_model), section("AGENT", usage.by_agent)];
  print(options, usage, paragraphs(total, ...sections));
}

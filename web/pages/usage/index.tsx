import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { UsageLine, UsageReport } from "#core/schemas/operations.ts";
import { withQuery } from "../../api/client.ts";
import { useGet } from "../../api/hooks.ts";
import { count, money } from "../../ui/format.ts";
import { later } from "../../ui/later.tsx";
import { Page, Section, Stat, Table } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

const DayChart = later(() => import("./day-chart.tsx"));

function Breakdown({ by, lines, total }: { by: string; lines: UsageLine[]; total: number }): ReactNode {
  const rows = lines.map(({ name, calls, usd, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens }) => [
    name,
    count(calls),
    count(input_tokens + cache_write_tokens),
    count(cache_read_tokens),
    count(output_tokens),
    <span key="spend" className="line">
      <progress aria-label={`Share of ${name}`} value={usd} max={total || 1} />
      {money(usd)}
    </span>,
  ]);
  return (
    <Section title={`By ${by.toLowerCase()}`}>
      <Table head={[by, "Calls", "Tokens in", "From cache", "Tokens out", "Spend"]} rows={rows} even />
    </Section>
  );
}

function Report({ report }: { report: UsageReport }): ReactNode {
  const { usd, reserved_usd, runner_minutes, caps, by_day, by_model, by_agent } = report;
  return (
    <>
      <div className="card stats">
        <Stat name="Spent" value={money(usd)}>
          <progress aria-label="Share of the month's budget" value={usd} max={caps.month_usd || 1} />
          of {money(caps.month_usd)} a month
        </Stat>
        <Stat name="Left" value={money(Math.max(caps.month_usd - usd - reserved_usd, 0))}>
          {reserved_usd > 0 && `${money(reserved_usd)} is held for calls under way`}
        </Stat>
        <Stat name="Runner minutes" value={runner_minutes.toFixed(1)}>
          <progress aria-label="Share of the runner minutes" value={runner_minutes} max={caps.runner_minutes || 1} />
          of {count(caps.runner_minutes)} a month
        </Stat>
        <Stat name="Cap per task" value={money(caps.task_usd)}>
          <Link className="link" href="/settings/caps">
            Change the caps
          </Link>
        </Stat>
      </div>
      {by_day.length ? (
        <>
          <Section title="By day" aside={<span className="dim">Days and months are UTC's</span>}>
            <div className="card padded chart">
              <DayChart month={report.month} days={by_day} />
            </div>
          </Section>
          <Breakdown by="Model" lines={by_model} total={usd} />
          <Breakdown by="Agent" lines={by_agent} total={usd} />
        </>
      ) : (
        <Empty title="No model was called in this month" />
      )}
    </>
  );
}

export default function Usage(): ReactNode {
  const [back, setBack] = useState(0);
  const now = new Date();
  const month = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back));
  const query = useGet<UsageReport>(withQuery("/usage", { month: month.toISOString().slice(0, 7) }));
  const actions = (
    <>
      <button type="button" className="quiet" aria-label="The month before" onClick={() => setBack(back + 1)}>
        <ChevronLeft />
      </button>
      {month.toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" })}
      <button
        type="button"
        className="quiet"
        aria-label="The month after"
        disabled={!back}
        onClick={() => setBack(back - 1)}
      >
        <ChevronRight />
      </button>
    </>
  );
  return (
    <Page title="Usage" actions={actions}>
      <Loaded query={query}>{(report) => <Report report={report} />}</Loaded>
    </Page>
  );
}

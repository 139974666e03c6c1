import type { StorageEnv } from "../env.ts";
import { dollars } from "../text.ts";
import type { Measures } from "./schemas.ts";

/** A quantity over some tasks: enough for its mean and its spread. */
export interface Sample {
  count: number;
  sum: number;
  squares: number;
}

const QUANTITIES = ["ended_badly", "passed_first", "attempts", "briefs_sent_back", "merged", "usd"] as const;
export type Samples = Partial<Record<(typeof QUANTITIES)[number], Sample>>;

/** By skill name and version. A task counts for each skill that its models were given. */
export async function samplesOf(
  { INDEX }: Pick<StorageEnv, "INDEX">,
  tenant: string,
): Promise<(name: string, hash: string) => Samples> {
  const sums = QUANTITIES.map(
    (name) => `'${name}', json_array(count(${name}), total(${name}), total(${name} * ${name}))`,
  );
  // Most tasks share their set of versions, so the database sums by set, and the sets are taken apart here.
  const { results } = await INDEX.prepare(
    `SELECT skills, json_object(${sums.join(", ")}) AS sums FROM task_facts LEFT JOIN outcomes USING (tenant, task_id)
     WHERE tenant = ? AND counts GROUP BY skills`,
  )
    .bind(tenant)
    .all<{ skills: string; sums: string }>();
  const sets: { skills: Record<string, string>; sums: Record<string, [number, number, number]> }[] = results.map(
    (row) => ({
      skills: JSON.parse(row.skills),
      sums: JSON.parse(row.sums),
    }),
  );
  return (name, hash) => {
    const own = sets.filter(({ skills }) => skills[name] === hash);
    const total = (quantity: string, part: 0 | 1 | 2): number =>
      own.reduce((sum, { sums }) => sum + (sums[quantity]?.[part] ?? 0), 0);
    return Object.fromEntries(
      QUANTITIES.map((quantity) => [
        quantity,
        { count: total(quantity, 0), sum: total(quantity, 1), squares: total(quantity, 2) },
      ]),
    );
  };
}

const meanOf = (sample: Sample | undefined): number | null => (sample?.count ? sample.sum / sample.count : null);

const MIN_TASKS = 5;
/** Six quantities are compared, so each must pass a stricter bar than the usual two standard errors. */
const STANDARD_ERRORS = 2.4;
/** With thousands of tasks, a difference that nobody would act on is significant too. */
const MIN_CHANGE = 0.1;

/** Whether the mean of `high` is above that of `low` by more than chance explains. */
function isAbove(high: Sample, low: Sample): boolean {
  if (Math.min(high.count, low.count) < MIN_TASKS) return false;
  const count = high.count + low.count;
  const mean = (high.sum + low.sum) / count;
  // The spread of both together, as it would be if the versions did not differ.
  const variance = Math.max((high.squares + low.squares) / count - mean ** 2, 0);
  const difference = high.sum / high.count - low.sum / low.count;
  const error = Math.sqrt(variance * (1 / high.count + 1 / low.count));
  return difference > STANDARD_ERRORS * error && difference > MIN_CHANGE * mean;
}

const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
const decimal = (mean: number): string => mean.toFixed(1);

const COMPARED = [
  { quantity: "passed_first", label: "First-attempt pass rate", good: "high", show: percent },
  { quantity: "merged", label: "Merge rate", good: "high", show: percent },
  { quantity: "ended_badly", label: "Share that ended badly", good: "low", show: percent },
  { quantity: "attempts", label: "Attempts per task", good: "low", show: decimal },
  { quantity: "briefs_sent_back", label: "Briefs sent back per task", good: "low", show: decimal },
  { quantity: "usd", label: "Cost per task", good: "low", show: dollars },
] as const;

export function measure(samples: Samples, before: Samples = {}): Measures {
  const worse = COMPARED.flatMap(({ quantity, label, good, show }) => {
    const [now, then] = [samples[quantity], before[quantity]];
    if (!now || !then || !(good === "high" ? isAbove(then, now) : isAbove(now, then))) return [];
    const told = ({ sum, count }: Sample): string => `${show(sum / count)} in ${count} tasks`;
    return [`${label}: ${told(now)}, against ${told(then)} before.`];
  });
  return {
    tasks: samples.attempts?.count ?? 0,
    ended_badly: samples.ended_badly?.sum ?? 0,
    first_attempt_pass_rate: meanOf(samples.passed_first),
    mean_attempts: meanOf(samples.attempts),
    mean_briefs_sent_back: meanOf(samples.briefs_sent_back),
    decided: samples.merged?.count ?? 0,
    merge_rate: meanOf(samples.merged),
    mean_usd: meanOf(samples.usd),
    worse,
  };
}

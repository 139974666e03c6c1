// Search, recall and a pass for a tenant with 10,000 past tasks, on D1 and R2 in workerd. No model is called.
import { estimateTokens } from "#core/models/cost.ts";
import { type Figure, median } from "./figure.ts";

interface Library {
  measured<Result>(
    ...call: unknown[]
  ): Promise<{ result: Result; ms: number; used: { queries: number; objects: number } }>;
  call<Result>(...call: unknown[]): Promise<Result>;
  stop(): Promise<void>;
}

const TASKS = 10_000;
const FEW = 100;
const RUNS = 15;

const SEARCHES = {
  "a word in every task": { q: "customers" },
  "three words": { q: "archive coupon ledger" },
  "a file and a kind": { file: "src/cart/merge16.js", kind: "brief" },
  "a word in none": { q: "zeppelin" },
};

async function figuresOf(library: Library): Promise<Figure[]> {
  await library.call("indexPast", "small", 0, FEW);
  for (let from = 0; from < TASKS; from += 250) await library.call("indexPast", "large", from, from + 250);

  const figures: Figure[] = [];
  async function time(name: string, target: string | undefined, operation: string, ...input: unknown[]): Promise<void> {
    const ms = (tenant: string): Promise<number> =>
      median(RUNS, async () => (await library.measured(operation, tenant, ...input)).ms);
    const baseline = { name: `a tenant with ${FEW} tasks`, value: await ms("small") };
    figures.push({ name, value: await ms("large"), unit: "ms", baseline, target });
  }
  for (const [name, query] of Object.entries(SEARCHES)) await time(`search, ${name}`, "under 50 ms", "search", query);
  await time("recall", undefined, "recall", "Archive the coupon when its ledger changes, in src/coupon/archive2.js");
  await time("measuring the skills", undefined, "measure", "development.md", "v1");

  // R2 gets only the tasks that the pass will read.
  const recurrences = await library.call<{ examples: { task_id: string }[] }[]>("newRecurrences", "large");
  const read = recurrences.slice(0, 12).flatMap(({ examples }) => examples.map(({ task_id }) => Number(task_id)));
  await library.call("storePast", "large", [...new Set(read)]);
  const { result, used, ms } = await library.measured<{ prompt: string; proposed?: string[] }>("pass", "large", "pass");
  if (!result.proposed?.length) throw new Error("The pass proposed nothing, so its figures would mean nothing.");
  return [
    ...figures,
    {
      name: "a pass with ten lessons, without its model call",
      value: ms,
      unit: "ms",
      target: "under 30,000 ms of CPU",
    },
    { name: "its D1 calls", value: used.queries, unit: "calls", target: "under 1,000" },
    { name: "its D1 and R2 calls", value: used.queries + used.objects, unit: "calls", target: "under 10,000" },
    { name: "its prompt", value: estimateTokens(result.prompt), unit: "tokens", target: "under 30,000" },
  ];
}

export default async function (): Promise<Figure[]> {
  const helper = "../tests/support/library-worker/start.ts";
  const library: Library = await (await import(helper)).startLibrary();
  return figuresOf(library).finally(() => library.stop());
}

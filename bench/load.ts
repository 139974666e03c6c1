// 200 tasks over 20 tenants at once, with an instant model and everything else real. It takes minutes.
import { setTimeout as sleep } from "node:timers/promises";
import { isSettled, type TaskView } from "#core/schemas/task.ts";
import { type Figure, percentile, timed } from "./figure.ts";
import { type BenchTenant, support } from "./support.ts";

const TENANTS = Number(process.env.LOAD_TENANTS ?? 20);
const TASKS_EACH = Number(process.env.LOAD_TASKS_EACH ?? 10);
const READ_EVERY_MS = 100;
const DEADLINE_MS = 30 * 60_000;

export default async function (): Promise<Figure[]> {
  const instance = await support.startInstance();
  try {
    const tenants: BenchTenant[] = [];
    for (let count = 0; count <= TENANTS; count++) {
      const tenant = await support.tenantAt(instance.url, support.SCRIPT);
      await tenant.addRepo(support.FILES);
      tenants.push(tenant);
    }
    const alone = tenants.pop() as BenchTenant;
    const { id } = await alone.run(support.REQUEST);
    const aloneMs = await timed(() => alone.run(support.REQUEST));
    const idleReads: number[] = [];
    while (idleReads.length < 100) idleReads.push(await timed(() => alone.must("GET", `/tasks/${id}`)));

    const started = Date.now();
    const tasks = await Promise.all(
      tenants.flatMap((tenant) =>
        Array.from({ length: TASKS_EACH }, async () => ({ tenant, id: await tenant.start(support.REQUEST) })),
      ),
    );
    const reads: number[] = [];
    const ended: TaskView[] = [];
    const open = [...tasks];
    for (let task = open.shift(); task && Date.now() - started < DEADLINE_MS; task = open.shift()) {
      const before = performance.now();
      const view = await task.tenant.must<TaskView>("GET", `/tasks/${task.id}`);
      reads.push(performance.now() - before);
      if (isSettled(view.state)) ended.push(view);
      else await sleep(READ_EVERY_MS, open.push(task));
    }

    const proven = ended.filter(({ state, proof }) => state === "completed" && proof?.verdict === "proven");
    for (const task of ended) if (!proven.includes(task)) console.error(task.id, task.error ?? task.question);
    const endsOf = ({ id }: BenchTenant): number[] =>
      proven.filter(({ tenant }) => tenant === id).map(({ updated_at }) => (updated_at - started) / 1000);
    const firsts = tenants.map((tenant) => Math.min(...endsOf(tenant)));
    const all = Math.max(...tenants.flatMap(endsOf));
    return [
      {
        name: `tasks of ${tasks.length} that did not end proven`,
        value: tasks.length - proven.length,
        unit: "tasks",
        target: "0",
      },
      {
        name: "all tasks done",
        value: all,
        unit: "s",
        baseline: { name: "one after another", value: (tasks.length * aloneMs) / 1000 },
      },
      {
        name: "the longest that a tenant waited for its first branch",
        ...{ value: Math.max(...firsts), unit: "s", target: "no tenant starved" },
        baseline: { name: "the median tenant", value: percentile(firsts, 0.5) },
      },
      {
        name: "reading a task's status, p95",
        ...{ value: percentile(reads, 0.95), unit: "ms", target: "under 50 ms" },
        baseline: { name: "when idle", value: percentile(idleReads, 0.95) },
      },
    ];
  } finally {
    await instance.stop();
  }
}

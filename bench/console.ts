import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { gzipSync } from "node:zlib";
import type { Browser, BrowserContext, Page } from "playwright-core";
import { TaskState, TaskSummary, type TaskView } from "#core/schemas/task.ts";
import { type Figure, median, timed } from "./figure.ts";
import { type BenchTenant, support } from "./support.ts";

interface BrowserSupport {
  launchBrowser(): Promise<Browser>;
  openPage(browser: Browser, url: string): Promise<{ page: Page; context: BrowserContext }>;
  signIn(context: BrowserContext, url: string, key: string): Promise<void>;
}

// By a computed name, since the tests' helpers have no types.
const { launchBrowser, openPage, signIn }: BrowserSupport = await import(`../tests/support/${"browser"}.ts`);

const TASKS = 10_000;
const LINES = 5000;
const FEW = 12;
const RUNS = 3;

/** A real task whose one attempt adds that many lines. It is refused for its size, so no test has to run. */
function taskWithDiff(tenant: BenchTenant, lines: number): Promise<TaskView> {
  const line = (n: number): string => `export const price${n} = (cents) => Math.round(cents * ${n}) + "net".length;\n`;
  const content = Array.from({ length: lines }, (_, n) => line(n)).join("");
  const patch = { summary: "Add prices.", edits: [{ path: "src/prices.js", content }], tests: [] };
  tenant.script({ ...support.SCRIPT, patch });
  return tenant.run(support.REQUEST);
}

/** Running 10,000 tasks would take hours, so their rows are written straight into the local database. */
function addTasks(home: string, tenant: string, like: TaskSummary, total: number): void {
  for (const file of globSync("**/d1/**/*.sqlite", { cwd: home })) {
    using database = new DatabaseSync(join(home, file), { timeout: 10_000 });
    if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'api_keys'").get()) continue;
    const insert = database.prepare(
      `INSERT INTO tasks (tenant, id, kind, repo, state, summary, version, created_at, updated_at)
       VALUES (?, ?, 'request', ?, ?, ?, 1, ?, ?)`,
    );
    database.exec("BEGIN");
    for (let n = 0; n < total; n++) {
      const [id, state, at] = [`task${n}`, TaskState.options[n % 6] as TaskState, like.created_at - n];
      insert.run(tenant, id, like.repo, state, JSON.stringify({ ...like, id, state }), at, at);
    }
    database.exec("COMMIT");
  }
}

/** In a new profile with an empty cache: from opening the address until `count` of `selector` have been painted. */
async function visit(
  browser: Browser,
  { url, key }: BenchTenant,
  [path, selector, count]: [string, string, number],
): Promise<{ ms: number; kb: number; rawKb: number }> {
  const { page, context } = await openPage(browser, url);
  await signIn(context, url, key);
  const files: string[] = [];
  page.on(
    "request",
    (request) => ["fetch", "eventsource"].includes(request.resourceType()) || files.push(request.url()),
  );
  const ms = await timed(async () => {
    await page.goto(path, { waitUntil: "commit" });
    await page.waitForFunction(
      (want) => Reflect.get(globalThis, "document").querySelectorAll(want.selector).length >= want.count,
      { selector, count },
    );
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
  });
  await context.close();
  const bodies = await Promise.all(files.map(async (file) => (await fetch(file)).bytes()));
  const kb = (list: Uint8Array[]): number => list.reduce((sum, { length }) => sum + length, 0) / 1000;
  return { ms, kb: kb(bodies.map((body) => gzipSync(body))), rawKb: kb(bodies) };
}

export default async function (): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const instance = cleanUp.adopt(await support.startInstance(), (started) => started.stop());
  const browser = cleanUp.adopt(await launchBrowser(), (launched) => launched.close());
  const [small, large] = await Promise.all([support.tenantAt(instance.url), support.tenantAt(instance.url)]);
  for (const tenant of [small, large]) await tenant.addRepo(support.FILES, { max_attempts: 1 });
  const [short, long] = await Promise.all([taskWithDiff(small, FEW), taskWithDiff(large, LINES)]);
  addTasks(instance.home, small.id, TaskSummary.parse(short), FEW - 1);
  addTasks(instance.home, large.id, TaskSummary.parse(long), TASKS - 1);

  const board: [string, string, number] = ["/tasks", ".group .rows", 5];
  const time = (tenant: BenchTenant, page: typeof board): Promise<number> =>
    median(RUNS, async () => (await visit(browser, tenant, page)).ms);
  const { kb, rawKb } = await visit(browser, small, board);
  return [
    {
      name: "The console's first load, gzipped, font included",
      value: kb,
      unit: "KB",
      baseline: { name: "not compressed", value: rawKb },
      target: "under 200 KB",
    },
    {
      name: `The board with ${TASKS} tasks, from an empty cache`,
      value: await time(large, board),
      unit: "ms",
      baseline: { name: `with ${FEW} tasks`, value: await time(small, board) },
      target: "under 1000 ms",
    },
    {
      name: `A diff of ${LINES} lines, from an empty cache`,
      value: await time(large, [`/tasks/${long.id}/changes`, ".diff-line.add", LINES]),
      unit: "ms",
      baseline: {
        name: `of ${FEW} lines`,
        value: await time(small, [`/tasks/${short.id}/changes`, ".diff-line.add", FEW]),
      },
      target: "under 1000 ms",
    },
  ];
}

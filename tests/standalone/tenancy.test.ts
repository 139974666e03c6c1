import { globSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startHarness } from "../support/harness/harness.ts";
import { dumpAll } from "../support/harness/stored.ts";
import { calling } from "../support/script.ts";
import { FILES, PATCH, patchWith, REQUEST, SCRIPT } from "../support/shop.ts";
import { request, tenantAt, until } from "../support/tenant.ts";

const MARK = "zebracorn";
const WEBHOOKS = ["POST /t/:tenant/webhooks/github", "POST /t/:tenant/webhooks/gitea"];
/** Each of these checks a signature or a sign-in of its own, or tells nothing about any tenant. */
const PUBLIC = ["GET /health", "GET /session", "POST /session", "DELETE /session", ...WEBHOOKS];

const CONSOLE_PAGE = /^GET \/([a-z-]+\/\*)?$/;

let harness;
beforeAll(async () => {
  harness = await startHarness();
  await harness.install();
});
afterAll(() => harness.stop());

/** A tenant with a finished task and a waiting one, and `MARK` in all that it has said and stored. */
async function markedTenant() {
  const shop = await tenantAt(harness.url, SCRIPT);
  await shop.addRepo({ ...FILES, "README.md": MARK }, {}, MARK);
  const done = await shop.run(`${REQUEST} ${MARK}`);
  shop.script({ ...SCRIPT, triage: { flow: "feature", size: "small", question: `Which ${MARK}?` } });
  const waiting = await shop.run(`Do the ${MARK}.`);
  const key = await shop.must("POST", "/keys", { name: MARK, role: "read" });
  expect([done.state, waiting.state]).toEqual(["completed", "input-required"]);
  await until(async () => {
    await harness.admin("POST", "/admin/sweep");
    const unswept = harness.env.RECORDS.prepare("SELECT 1 FROM tasks WHERE tenant = ? AND swept_version < version");
    return !(await unswept.bind(shop.id).first());
  });
  return Object.assign(shop, { tasks: [done.id, waiting.id], readKey: key });
}

/** Every row, object and value that is the tenant's. */
async function dataOf({ id, tasks }) {
  const all = await dumpAll(harness.env, { TASKS: tasks.map((task) => `${id}/${task}`), TENANTS: [id] });
  const rows = [...all.RECORDS, ...all.INDEX].flatMap(({ rows = [] }) => rows);
  return {
    rows: rows.filter((row) => JSON.stringify(row).includes(id)),
    files: all.ARTIFACTS.filter(({ key }) => key.includes(id)),
    values: all.objects.flatMap(({ values }) => Object.entries(values)),
    budget: all.objects.at(-1).tables.flatMap(({ rows = [] }) => rows),
  };
}

test("no route lets one tenant read or change anything of another's", async () => {
  const owner = await markedTenant();
  const other = await tenantAt(harness.url, { triage: { flow: "feature", size: "small", question: "What?" } });
  const { routes, served } = (await request(harness.url, "GET", "/route-table")).json;
  const named = ({ method, path }) => `${method} ${path}`;
  expect(served.filter((route) => !routes.map(named).includes(route) && !CONSOLE_PAGE.test(route))).toEqual([]);
  expect(
    routes
      .filter(({ access }) => access === "public")
      .map(named)
      .sort(),
  ).toEqual(PUBLIC.sort());

  const [artifact] = await owner.artifacts(owner.tasks[0]);
  const ids = [
    ...owner.tasks,
    owner.readKey.id,
    MARK,
    artifact.key,
    encodeURIComponent(`../${owner.id}/${artifact.key}`),
  ];
  const before = await dataOf(owner);
  const send = ({ method, path }, tenant, id, key) => {
    const filled = path.replace(":tenant", tenant).replace(/:\w+(\{.*\})?/g, id);
    const body = method === "GET" ? undefined : { message: "cancel", task_id: owner.tasks[1] };
    return request(harness.url, method, `${filled}?task=${owner.tasks[0]}&q=${MARK}`, { key, body });
  };
  for (const route of routes.filter(({ access }) => access !== "public")) {
    const status = async (key) => `${named(route)} ${(await send(route, owner.id, ids[0], key)).status}`;
    expect(await status(null)).toBe(`${named(route)} 401`);
    expect(await status(other.key)).toBe(`${named(route)} 403`);
    if (route.access === "admin") expect(await status(owner.key)).toBe(`${named(route)} 403`);
    if (route.access !== "read") expect(await status(owner.readKey.api_key)).toBe(`${named(route)} 403`);
    if (route.access === "admin") continue;
    // On its own paths, with the other's ids.
    for (const id of /:(?!tenant)/.test(route.path) ? ids : [""]) {
      const { status, text } = await send(route, other.id, id, other.key);
      expect(status, `${named(route)} ${text}`).toBeLessThan(500);
      const echoed = status >= 400;
      if (!echoed) expect(text, named(route)).not.toMatch(new RegExp(`${MARK}|${owner.id}|withTax`));
    }
  }
  for (const route of routes.filter((route) => WEBHOOKS.includes(named(route))))
    expect((await send(route, owner.id, "", other.key)).status).toBe(401);
  expect(await dataOf(owner)).toEqual(before);
});

test("deletion leaves nothing, even of a task in mid-call, and a tenant of the same id starts empty", async () => {
  const [shop, bystander] = await Promise.all([markedTenant(), markedTenant()]);
  shop.script(SCRIPT);
  shop.tasks.push((await shop.run(`${REQUEST} qqxylophon`)).id);
  // The full-text index keeps its words apart from its rows, each without the letters it shares with the one before.
  const indexed = () =>
    harness.env.INDEX.prepare("SELECT 1 FROM artifact_text_data WHERE instr(block, CAST('xylophon' AS BLOB))").first();
  await until(indexed);
  const [reached, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  shop.script({ ...SCRIPT, patch: () => reached.resolve() ?? answer.promise });
  shop.tasks.push(await shop.start(REQUEST));
  await reached.promise;
  // More than one call's share.
  await harness.env.RECORDS.prepare(
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10500)
     INSERT INTO chat_messages (tenant, id, task_id, author, text, created_at) SELECT ?, i, '', 'person', '', 0 FROM n`,
  )
    .bind(shop.id)
    .run();
  const caches = () => globSync("tenants/*", { cwd: join(harness.home, "runner") }).length;
  const [before, cachesBefore] = [await dataOf(bystander), caches()];

  expect(await harness.admin("DELETE", `/admin/tenants/${shop.id}`)).toEqual({ done: false });
  expect((await shop.call("GET", "/tasks")).status).toBe(401);
  await expect(harness.admin("POST", "/admin/tenants", { id: shop.id })).rejects.toThrow("409");
  expect((await harness.admin("POST", "/admin/sweep")).tenants_deleted).toBe(1);

  expect(await dataOf(bystander)).toEqual(before);
  expect(caches()).toBe(cachesBefore - 1);
  answer.resolve(PATCH);
  await bystander.answer(bystander.tasks[1], "The cart's.");
  expect(await dataOf(shop)).toEqual({ rows: [], files: [], values: [], budget: [] });
  expect(await indexed()).toBeNull();
  await harness.admin("POST", "/admin/tenants", { id: shop.id });
  expect(await shop.asAdmin("GET", "/usage")).toMatchObject({ usd: 0, reserved_usd: 0, by_day: [] });
  await expect(shop.asAdmin("GET", `/tasks/${shop.tasks[0]}`)).rejects.toThrow("404");
});

/** Cloudflare's, on the paid plan. */
const PLATFORM = {
  "Worker calls": 30,
  subrequests: 10_000,
  queries: 1000,
  "bound parameters": 100,
  "statement bytes": 100_000,
  "row bytes": 2_000_000,
  "value bytes": 2_000_000,
  "key bytes": 1024,
  "metadata bytes": 8192,
};

test("a long task stays inside Cloudflare's limits", async () => {
  const reading = calling("read_file", { path: "src/cart.js" });
  reading.whole.tools = Array(10).fill(reading.whole.tools[0]);
  const noisy = patchWith('throw new Error("no ".repeat(300_000));');
  const patch = [...Array(15).fill(reading), noisy, ...Array(8).fill(reading), PATCH];
  const shop = await tenantAt(harness.url, { ...SCRIPT, patch });
  await shop.addRepo(FILES);
  const task = await shop.run(`${REQUEST} ${"語".repeat(63_000)}`);
  expect(task, task.question).toMatchObject({ state: "completed" });
  expect(task.usage.calls).toBeGreaterThan(patch.length);

  const lines = harness.logs().filter((line) => line.startsWith('{"peak"'));
  const peaks = lines.map((line) => JSON.parse(line)).sort((a, b) => a.value - b.value);
  const highest = Object.fromEntries(peaks.map(({ peak, value }) => [peak, value]));
  for (const [name, limit] of Object.entries(PLATFORM)) expect(highest[name], name).toBeLessThanOrEqual(limit);
});

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { branchesOf, git } from "../support/git.ts";
import { startHarness } from "../support/harness/harness.ts";
import { startInstance } from "../support/instance.ts";
import { FILES, PATCH, REQUEST, SCRIPT, WRONG_PATCH } from "../support/shop.ts";
import { request, tenantAt, until } from "../support/tenant.ts";

const SEED = Number(process.env.SEED ?? 8);
const FAULTS = ["request", "reply", "evict"];

async function shopAt(url, script) {
  const shop = await tenantAt(url, { ...SCRIPT, ...script });
  const bare = await shop.addRepo(FILES);
  git(bare, "config", "core.logAllRefUpdates", "always");
  return Object.assign(shop, { bare });
}

/** It ended, was pushed once, and its books show each answered call once. */
async function expectWhole(shop, task) {
  expect(task, JSON.stringify(task.error ?? task.question)).toMatchObject({
    state: "completed",
    proof: { verdict: "proven" },
  });
  expect(branchesOf(shop.bare)).toEqual([task.branch, "main"]);
  expect(git(shop.bare, "reflog", "show", "--format=%H", task.branch)).toBe(task.commit);
  const { usage } = await until(async () => {
    const now = await shop.must("GET", `/tasks/${task.id}`);
    return now.steps.every(({ status }) => status === "done") && now;
  });
  const asked = shop.model.calls.map((call) => JSON.stringify(call.request));
  expect([asked.length, usage.calls]).toEqual([new Set(asked).size, new Set(asked).size]);
  expect(await shop.must("GET", "/usage")).toMatchObject({ usd: expect.closeTo(usage.usd, 9), reserved_usd: 0 });
}

test("every step's request is lost, its reply is lost and its object is evicted, and the runner is killed", async () => {
  const draws = await fc.sample(fc.noBias(fc.nat(1000)), { seed: SEED, numRuns: 200 });
  const offsets = new Map();
  const injected = new Map();
  const shops = [];
  let killed;
  const faults = createServer(async (incoming, response) => {
    const { tenant, skill, boundary } = await json(incoming);
    // The tenants take the three faults in turn, so each boundary meets all of them.
    if (!offsets.has(boundary)) offsets.set(boundary, draws.pop());
    const fault = FAULTS[(offsets.get(boundary) + shops.findIndex(({ id }) => id === tenant)) % FAULTS.length];
    const first = !injected.has(`${tenant} ${boundary}`);
    injected.set(`${tenant} ${boundary}`, `${skill} ${fault}`);
    response.end(first ? fault : "");
    if (skill === "verify" && fault !== "request") killed ??= sleep(draws.pop() / 4).then(harness.killRunner);
  });
  await once(faults.listen(0, "127.0.0.1"), "listening");
  const harness = await startHarness({ faultsUrl: `http://127.0.0.1:${faults.address().port}` });
  onTestFinished(async () => {
    await killed;
    await harness.stop();
    faults.close();
  });
  await harness.install();
  for (const _ of FAULTS) shops.push(await shopAt(harness.url, { patch: [WRONG_PATCH, PATCH] }));

  // An object that is evicted while it answers has taken the request or not; the key makes asking again safe.
  const headers = { "idempotency-key": "once" };
  const ids = await Promise.all(
    shops.map((shop) =>
      until(async () => (await shop.call("POST", "/chat", { message: REQUEST }, { headers })).json.task_id),
    ),
  );
  const tasks = await Promise.all(
    shops.map((shop, index) =>
      until(async () => {
        // Stands in for the alarm, which would do the same ten seconds later.
        await harness.env.TASKS.getByName(`${shop.id}/${ids[index]}`)
          .wake()
          .then(undefined, () => {});
        const task = (await shop.call("GET", `/tasks/${ids[index]}?wait=1`)).json;
        const done = task.state === "completed" && task.steps.every(({ status }) => status === "done");
        return (done || ["failed", "input-required"].includes(task.state)) && task;
      }, 280),
    ),
  );

  for (const [index, shop] of shops.entries()) await expectWhole(shop, tasks[index]);
  const skills = ["map", "triage", "baseline", "develop", "verify", "publish"];
  expect([...injected.values()]).toEqual(
    expect.arrayContaining(skills.flatMap((skill) => FAULTS.map((fault) => `${skill} ${fault}`))),
  );
  expect(killed).toBeDefined();
});

function descendantsOf(pid) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const below = (parent) => [parent, ...pairs.filter(([, ppid]) => ppid === parent).flatMap(([child]) => below(child))];
  return below(pid);
}

test("after kill -9 of everything, a restart finishes running and queued tasks unprompted", async () => {
  const first = await startInstance();
  let running = first;
  onTestFinished(() => running.stop());
  const reached = Promise.withResolvers();
  const hang = () => new Promise(() => reached.resolve());
  const shop = await shopAt(first.url, { patch: [hang, PATCH] });
  await shop.must("PATCH", "/settings", { caps: { running_tasks: 1 } });
  const [cut, queued] = [await shop.start(REQUEST), await shop.start(`${REQUEST} Keep it short.`)];
  await reached.promise;
  const answered = shop.model.calls.length - 1;

  for (const pid of descendantsOf(first.child.pid)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It ended with its parent.
    }
  }
  await until(() =>
    request(first.url, "GET", "/health").then(
      () => false,
      () => true,
    ),
  );
  running = await startInstance({ AGENTIKAS_HOME: first.home, PORT: new URL(first.url).port });

  const tasks = [await shop.settle(cut), await shop.settle(queued)];
  expect(tasks.map(({ state }) => state)).toEqual(["completed", "completed"]);
  expect(branchesOf(shop.bare)).toEqual([...tasks.map(({ branch }) => branch).sort(), "main"]);
  for (const { branch, commit } of tasks) expect(git(shop.bare, "reflog", "show", "--format=%H", branch)).toBe(commit);
  const asked = shop.model.calls.map((call) => JSON.stringify(call.request));
  expect(asked.filter((request, index) => asked.indexOf(request) !== index)).toEqual([asked[answered]]);
});

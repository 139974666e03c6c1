import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { join } from "node:path";
import { test } from "vitest";
import { Api } from "../../cli/api.ts";
import { scratch } from "../support/git.ts";
import { ADMIN_TOKEN, BIN, cleanEnv } from "../support/instance.ts";
import { REQUEST, SCRIPT } from "../support/shop.ts";
import { instance, newTenant, shopTenant } from "../support/system.ts";
import { request, until } from "../support/tenant.ts";

const ASKS = { triage: { flow: "feature", size: "small", question: "Which tax?" } };
const setPolicy = ({ url, id }, body) => request(url, "PATCH", `/admin/tenants/${id}`, { body });

/** Runs a command as the admin of the shared instance. */
const cli = (line, input = "") =>
  new Promise((resolve) => {
    const env = cleanEnv({ AGENTIKAS_HOME: instance().home, AGENTIKAS_ADMIN_TOKEN: ADMIN_TOKEN });
    execFile(process.execPath, [BIN, ...line.split(" ")], { cwd: scratch(), env }, (error, stdout, stderr) =>
      resolve(error ? `exit ${error.code}: ${stderr}` : stdout),
    ).stdin.end(input);
  });

test.concurrent("a model key and a tier that are set on the command line are the ones used", async ({ expect }) => {
  const shop = await shopTenant(ASKS);
  await shop.must("PATCH", "/settings", { tiers: { opus: "claude-opus-kept", sonnet: "claude-sonnet-dropped" } });
  const line = `models --tenant ${shop.id} --anthropic-key --tier haiku=claude-haiku-own sonnet=default`;
  const shown = await cli(line, "sk-piped-in\r\n");
  expect(shown).toMatch(/anthropic key +its own\n.*claude-haiku-own \(its own\)\n.*claude-opus-kept/s);
  expect(shown).not.toMatch(/sk-piped-in|dropped/);

  await shop.run(REQUEST);
  expect(shop.model.calls[0].model).toBe("claude-haiku-own");
  expect(JSON.stringify(shop.model.calls[0].headers)).toMatch(/sk-piped-in"/);
});

test.concurrent("a task whose tenant has lost its model waits for one, and says how to set it", async ({ expect }) => {
  const shop = await shopTenant(ASKS);
  const { id } = await shop.run(REQUEST);
  await setPolicy(shop, { operator_models: false });
  await shop.must("PATCH", "/settings", { anthropic_api_key: null });
  await shop.must("POST", "/chat", { task_id: id, message: "VAT" });
  expect(await shop.settle(id)).toMatchObject({
    state: "input-required",
    question: expect.stringContaining(`may not use the installation's models. Set its own with \`agentikas models`),
  });
});

test.concurrent("a slip in a request is refused, not stored or ignored", async ({ expect }) => {
  const shop = await shopTenant();
  const before = await shop.must("GET", "/settings");
  const refusal = async (body) => (await shop.call("PATCH", "/settings", body)).json.error?.message;
  expect(await refusal({ tiers: { sonet: "claude-sonnet" } })).toContain("The tiers are haiku, sonnet, opus");
  expect(await refusal({ tiers: { sonnet: " " } })).toContain("tiers.sonnet");
  expect(await refusal({ anthropic_api_key: "“sk-quoted”" })).toContain("anthropic_api_key");
  expect(await refusal({ local_llm: { url: "localhost:8080", model: "m" } })).toContain("http://");
  expect(await shop.must("GET", "/settings")).toEqual(before);

  expect((await shop.call("POST", "/chat", { message: "yes", taskId: "abc" })).text).toContain("task_id");
  const create = async (body) => (await request(shop.url, "POST", "/admin/tenants", { body })).status;
  expect(await create({ id: shop.id.toUpperCase() })).toBe(409);
  expect(await create({ id: `${shop.id}-2`, operator_model: false })).toBe(400);
});

test.concurrent("a change of one ceiling keeps the others, from the tenant's creation on", async ({ expect }) => {
  const { url, id: other } = await newTenant();
  const id = `${other}-2`;
  const body = { id, ceilings: { task_usd: 1, month_usd: 2 }, operator_models: false };
  await request(url, "POST", "/admin/tenants", { body });
  await Promise.all([{ queued_tasks: 3 }, { month_usd: null }].map((ceilings) => setPolicy({ url, id }, { ceilings })));
  expect((await request(url, "GET", `/t/${id}/settings`)).json.policy).toEqual({
    ceilings: { task_usd: 1, queued_tasks: 3 },
    operator_models: false,
    suspended: false,
  });
});

test.concurrent("a change of one cap or tier keeps the others, though they are made at once", async ({ expect }) => {
  const shop = await newTenant();
  await shop.must("PATCH", "/settings", { caps: { month_usd: 2, queued_tasks: 3 }, tiers: { opus: "kept" } });
  const changes = [
    { caps: { task_usd: 1 } },
    { caps: { queued_tasks: null } },
    { tiers: { haiku: "added" } },
    { anthropic_api_key: null },
  ];
  await Promise.all(changes.map((body) => shop.must("PATCH", "/settings", body)));
  const { caps, tiers, secrets_set } = await shop.must("GET", "/settings");
  expect({ caps, tiers, secrets_set }).toEqual({
    caps: { month_usd: 2, task_usd: 1 },
    tiers: { opus: "kept", haiku: "added" },
    secrets_set: [],
  });
  expect((await shop.must("PATCH", "/settings", { caps: null })).caps).toEqual({});
});

test.concurrent("changes of a repository that are made at once all hold", async ({ expect }) => {
  const shop = await newTenant();
  await shop.must("PUT", "/repos/app", { url: "https://example.com/app.git" });
  const changes = { approval: "always", protected_paths: ["billing"], allowed_hosts: ["example.org"] };
  await Promise.all(
    Object.entries(changes).map(([name, value]) => shop.must("PATCH", "/repos/app", { [name]: value })),
  );
  expect((await shop.must("GET", "/repos")).repos).toMatchObject([changes]);
});

test.concurrent("a tenant's slow change of its settings does not undo its suspension", async ({ expect }) => {
  const shop = await newTenant();
  const headers = { authorization: `Bearer ${shop.key}`, "content-length": 2 };
  const slow = httpRequest(`${shop.url}/t/${shop.id}/settings`, { method: "PATCH", headers });
  const answered = once(slow, "response");
  slow.write("{");
  await shop.must("GET", "/settings");
  await setPolicy(shop, { suspended: true });
  slow.end("}");
  (await answered)[0].resume();
  expect((await shop.asAdmin("GET", "/settings")).policy.suspended).toBe(true);
});

test.concurrent("a raised cap starts a queued task, and lifting a suspension resumes both", async ({ expect }) => {
  const answer = Promise.withResolvers();
  const shop = await shopTenant({ triage: () => answer.promise });
  await setPolicy(shop, { ceilings: { running_tasks: 1 } });
  const ids = [await shop.start(REQUEST), await shop.start(REQUEST)];
  expect((await shop.must("GET", `/tasks/${ids[1]}`)).state).toBe("submitted");
  await setPolicy(shop, { ceilings: { running_tasks: 2 } });
  // Left to itself, a queued task asks again only after a minute.
  await until(async () => (await shop.must("GET", `/tasks/${ids[1]}`)).state === "working", 50);

  await setPolicy(shop, { suspended: true });
  answer.resolve(ASKS.triage);
  for (const task_id of ids) {
    await shop.asAdmin("GET", `/tasks/${task_id}?wait=200`);
    await shop.asAdmin("POST", "/chat", { task_id, message: "Sales tax." });
    expect((await shop.asAdmin("GET", `/tasks/${task_id}?wait=200`)).waiting_for).toBe("cap");
  }
  shop.script(SCRIPT);
  expect(await cli(`tenants resume ${shop.id}`)).toContain("Resumed 2 tasks");
  for (const id of ids) expect((await shop.settle(id)).state).toBe("completed");
});

test.concurrent("the command line resumes a task at a cap, and never answers a question for a person", async ({
  expect,
}) => {
  const shop = await shopTenant(ASKS);
  const asking = await shop.run(REQUEST);
  await shop.must("PATCH", "/settings", { caps: { task_usd: 0 } });
  const capped = await shop.run(REQUEST);
  const run = (line) => cli(`${line} --tenant ${shop.id}`);
  const [listed, refused, caps] = await Promise.all(
    ["tasks list", `tasks resume ${asking.id}`, "caps --task-usd default"].map(run),
  );
  expect(listed).toMatch(new RegExp(`${capped.id} +input-required \\(cap\\)`));
  expect(refused).toContain("needs an answer");
  expect(caps).toMatch(/task_usd +5\n/);

  expect(JSON.parse(await run("tasks resume --all --json"))).toEqual({ resumed: [capped.id] });
  for (const { id } of [asking, capped]) expect((await shop.settle(id)).question).toContain("Which tax?");
});

test.concurrent("a leaked key is revoked by itself, and the log tells of it without holding it", async ({ expect }) => {
  const shop = await newTenant();
  const { id, api_key } = await shop.must("POST", "/keys", { name: "leaked" });
  const [revoked, emptyKey] = await Promise.all([
    cli(`keys revoke ${api_key} --tenant ${shop.id}`),
    cli(`keys create stray --key  --tenant ${shop.id}`),
  ]);
  expect(revoked).toBe(`Revoked ${id}.\n`);
  expect(emptyKey).toContain("exit 2: The key is empty");
  expect((await shop.call("GET", "/tasks", undefined, { key: api_key })).status).toBe(401);

  const read = () => readFileSync(join(instance().home, "agentikas.log"), "utf8");
  await until(() => read().includes(`"key-revoked","tenant":"${shop.id}"`));
  expect(read()).not.toContain(api_key);
  const events = read()
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  expect(events).toContainEqual({ at: expect.any(String), event: "key-revoked", tenant: shop.id, key: id });
});

test.concurrent("the log names the tenant and the task whose state changed", async ({ expect }) => {
  const shop = await shopTenant();
  const { id } = await shop.run(REQUEST);
  const lines = () => readFileSync(join(instance().home, "agentikas.log"), "utf8").split("\n");
  const last = await until(() => lines().find((line) => line.includes(id) && line.includes('"completed"')));
  expect(JSON.parse(last)).toMatchObject({ event: "task-state", tenant: shop.id, task: id, state: "completed" });
});

test.concurrent("the client waits out a rate limit, and says when an address is not Agentikas", async ({ expect }) => {
  let limited = false;
  const server = createServer(({ url }, response) => {
    if (url === "/page") return response.end("<!doctype html>");
    limited = !limited;
    response.writeHead(limited ? 429 : 200, { "content-type": "application/json", "retry-after": "0" });
    response.end(JSON.stringify(limited ? { error: { code: "rate-limited" } } : { done: true }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const api = new Api(`http://127.0.0.1:${server.address().port}`, "key");
  expect(await api.call("GET", "/export")).toEqual({ done: true });
  await expect(api.call("GET", "/page")).rejects.toThrow("not as Agentikas does");
  server.close().closeAllConnections();
  await expect(api.call("GET", "/export")).rejects.toThrow("Nothing answers");
});

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { git, makeBare, scratch } from "../support/git.ts";
import { serveGit } from "../support/http.ts";
import { ADMIN_TOKEN, BIN, cleanEnv } from "../support/instance.ts";
import { calling, reply } from "../support/script.ts";
import { FILES, PATCH, patchWith, REQUEST, SCRIPT } from "../support/shop.ts";
import { instance, newTenant, shopTenant } from "../support/system.ts";
import { request } from "../support/tenant.ts";

const setPolicy = ({ url, id }, body) => request(url, "PATCH", `/admin/tenants/${id}`, { body });

test.concurrent("keys are created, rotated and revoked, and a tenant cannot lock itself out", async ({ expect }) => {
  const shop = await newTenant();
  const reads = async ({ api_key: key }) => (await shop.call("GET", "/tasks", undefined, { key })).status;
  const made = await shop.must("POST", "/keys", { name: "dashboard" });
  expect([made.role, await reads(made)]).toEqual(["read", 200]);

  const rotated = await shop.must("POST", `/keys/${made.id}/rotate`);
  expect([await reads(made), await reads(rotated)]).toEqual([401, 200]);
  await shop.must("DELETE", `/keys/${made.id}`);
  expect(await reads(rotated)).toBe(401);

  const { keys } = await shop.must("GET", "/keys");
  expect(keys).toEqual([{ id: expect.any(String), name: "first", role: "write", created_at: expect.any(Number) }]);
  expect((await shop.call("DELETE", `/keys/${keys[0].id}`)).status).toBe(409);
  await shop.asAdmin("DELETE", `/keys/${keys[0].id}`);
  expect(await reads({ api_key: shop.key })).toBe(401);
});

test.concurrent("the rate limit is exact, says when to come back, and spares the admin", async ({ expect }) => {
  const shop = await newTenant();
  await setPolicy(shop, { ceilings: { requests_per_minute: 60 } });
  const answers = await Promise.all(Array.from({ length: 70 }, () => shop.call("GET", "/settings")));
  for (let more = 0; more < 5; more++) answers.push(await shop.call("GET", "/settings"));

  const refused = answers.filter(({ status }) => status === 429);
  expect(refused).toHaveLength(15);
  expect(Number(refused[0].headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await shop.asAdmin("GET", "/settings")).id).toBe(shop.id);
});

test.concurrent("a suspension refuses keys and new tasks, and holds a running one until it is lifted", async ({
  expect,
}) => {
  const shop = await shopTenant({ triage: { flow: "feature", size: "small", question: "Which tax?" } });
  const { id } = await shop.run(REQUEST);
  await setPolicy(shop, { suspended: true });
  expect((await shop.call("GET", "/tasks")).json.error.message).toContain("suspended");
  await expect(shop.asAdmin("POST", "/chat", { message: REQUEST })).rejects.toThrow("403");

  await shop.asAdmin("POST", "/chat", { task_id: id, message: "Sales tax." });
  expect(await shop.asAdmin("GET", `/tasks/${id}?wait=200`)).toMatchObject({ waiting_for: "cap" });
  await setPolicy(shop, { suspended: false });
  shop.script(SCRIPT);
  expect((await shop.answer(id, "resume")).state).toBe("completed");
});

test.concurrent("parallel tasks cannot overshoot the month, and a capped one holds no slot and resumes", async ({
  expect,
}) => {
  const shop = await shopTenant();
  // Every reply is as long as it was allowed to be, and asks for another turn.
  const dear = (call) =>
    reply({
      ...calling("read_file", { path: "src/cart.js" }).whole,
      usage: { output_tokens: call.request.max_tokens },
    });
  shop.script({ brief: dear, patch: dear });
  const month_usd = 0.06;
  await shop.must("PATCH", "/settings", { caps: { month_usd, running_tasks: 3 } });
  const tasks = await Promise.all([1, 2, 3, 4].map((n) => shop.run(`${REQUEST} (${n})`)));

  // The fourth reached the cap too, so it was given the slot of one that waits.
  expect(tasks.map(({ waiting_for }) => waiting_for)).toEqual(["cap", "cap", "cap", "cap"]);
  expect(tasks[0].question).toContain("The month has spent");
  const { usd } = await shop.must("GET", "/usage");
  expect(usd).toBeGreaterThan(month_usd / 2);
  expect(usd).toBeLessThanOrEqual(month_usd);

  await shop.must("PATCH", "/settings", { caps: { month_usd: null, running_tasks: 1 } });
  shop.script(SCRIPT);
  expect(await shop.answer(tasks[0].id, "resume")).toMatchObject({ state: "completed" });
});

test.concurrent("a task's own cap holds it before any call, and the admin's ceiling binds the tenant", async ({
  expect,
}) => {
  const shop = await shopTenant();
  await setPolicy(shop, { ceilings: { task_usd: 0 } });
  await shop.must("PATCH", "/settings", { caps: { task_usd: 50 } });
  const task = await shop.run(REQUEST);
  expect([task.waiting_for, shop.model.calls.length]).toEqual(["cap", 0]);
});

test.concurrent("a ceiling that is reached holds questions too, new or put to a task", async ({ expect }) => {
  const shop = await shopTenant({ answer: { answer: "It adds the tax." } });
  const done = await shop.run(REQUEST);
  await setPolicy(shop, { ceilings: { month_usd: done.usage.usd / 2 } });
  const calls = () => shop.model.calls.filter(({ tools }) => /triage|answer/.test(tools.join())).length;
  const before = calls();
  expect(await shop.say(done.id, "What does it do?")).toMatch(/cap|ceiling/);
  expect(await shop.run("@backend where is the tax added?")).toMatchObject({ waiting_for: "cap" });
  expect(calls()).toBe(before);
});

test.concurrent("secrets reach no prompt, log, artifact, export, commit or file on disk", async ({ expect }) => {
  const canaries = ["model-key", "git-password", "webhook-secret", "registry-token"].map(
    (name) => `canary-${name}-7f3a`,
  );
  const [anthropic_api_key, password, webhook_secret, token] = canaries;
  const basic = btoa(`git:${password}`);
  const bare = makeBare(FILES);
  const origin = await serveGit({ url: bare }, `Basic ${basic}`);
  // The first attempt fails with all that its code can see in the message, which goes to the model and the log.
  const telling = patchWith("throw new Error(JSON.stringify([process.env, process.argv]));");
  const shop = await newTenant({ ...SCRIPT, patch: [telling, PATCH] });
  await shop.must("PATCH", "/settings", { anthropic_api_key });
  const registries = [{ url: `${new URL(origin.url).origin}/packages/`, token }];
  await shop.asAdmin("PUT", "/repos/shop", {
    url: origin.url.replace("//", `//git:${password}@`),
    webhook_secret,
    registries,
  });
  const task = await shop.run(REQUEST);
  expect(task.state).toBe("completed");
  expect(JSON.stringify(shop.model.calls[0].headers)).toContain(anthropic_api_key);

  const shown = [shop.model.calls.map((call) => call.request), git(bare, "log", "--all", "--patch")];
  for (const path of ["/settings", "/repos", "/keys", "/chat"]) shown.push(await shop.must("GET", path));
  for (let cursor = "tenant:"; cursor; cursor = shown.at(-1).cursor)
    shown.push(await shop.must("GET", `/export?cursor=${encodeURIComponent(cursor)}`));
  const secrets = [...canaries, basic, shop.key];
  expect(JSON.stringify(shown)).toContain("HOME");
  expect([...secrets, ADMIN_TOKEN].filter((secret) => JSON.stringify(shown).includes(secret))).toEqual([]);

  const holding = (texts) =>
    new Promise((resolve) => {
      const args = ["-rlFs", "--devices=skip", "--exclude-dir=scratch", ...texts.flatMap((text) => ["-e", text]), "."];
      execFile("grep", args, { cwd: instance().home }, (_, stdout) => resolve(stdout));
    });
  expect(await holding([task.id])).toContain("state/");
  expect(await holding(secrets)).toBe("");
});

test.concurrent("the command line runs a tenant's life, here and by address", async ({ expect }) => {
  const shop = await shopTenant();
  const task = await shop.run(REQUEST);
  const cwd = scratch();
  const run = (settings, line) =>
    new Promise((resolve) =>
      execFile(process.execPath, [BIN, ...line.split(" ")], { cwd, env: cleanEnv(settings) }, (error, stdout, stderr) =>
        resolve(error ? `exit ${error.code}: ${stderr}` : stdout),
      ),
    );
  const here = (line) => run({ AGENTIKAS_HOME: instance().home, AGENTIKAS_ADMIN_TOKEN: ADMIN_TOKEN }, line);
  const elsewhere = (line) =>
    run({ AGENTIKAS_HOME: cwd, AGENTIKAS_KEY: shop.key }, `${line} --url ${shop.url} --tenant ${shop.id}`);

  expect(await here(`tenants set ${shop.id} --month-usd $20 --no-operator-models`)).toMatch(
    /month_usd +20\n.*operator_models +false/s,
  );
  const [caps, usage, key, listed] = await Promise.all([
    elsewhere("caps --task-usd 9"),
    elsewhere("usage --json"),
    elsewhere("keys create ci --role write"),
    here("tenants list"),
    here(`tenants export ${shop.id} out.jsonl`),
  ]);
  expect(caps).toMatch(/task_usd +5 +\(the ceiling/);
  const { by_day, by_model, by_agent } = JSON.parse(usage);
  for (const lines of [by_day, by_model, by_agent])
    expect(lines.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(task.usage.usd, 9);
  expect((await shop.call("PATCH", "/settings", {}, { key: key.trim() })).status).toBe(200);
  expect(listed).toMatch(new RegExp(`${shop.id} +\\$0\\.\\d+ +\\$20`));

  const items = readFileSync(join(cwd, "out.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const from = (source) => items.filter((item) => item.from === source).map(({ data }) => data);
  expect(from("task")[0]).toMatchObject({ id: task.id, commit: task.commit });
  expect(from("task")[0].events).toHaveLength(from("task")[0].seq);
  expect(from("object").map(({ key }) => key)).toEqual(
    expect.arrayContaining((await shop.artifacts(task.id, "proof")).map(({ key }) => key)),
  );
  expect(from("repos")).toEqual([expect.not.objectContaining({ secrets: expect.anything() })]);

  expect(await here(`tenants delete ${shop.id}`)).toContain("exit 2: Nothing was deleted");
  expect(await here(`tenants delete ${shop.id} --yes`)).toContain("Deleted");
  expect((await shop.call("GET", "/tasks")).status).toBe(401);
});

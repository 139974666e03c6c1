import { test } from "vitest";
import { branchesOf, git, makeBare, pushFiles, scratch } from "../support/git.ts";
import { held, reply } from "../support/script.ts";
import { BRIEF, FILES, PATCH, REQUEST, SCRIPT } from "../support/shop.ts";
import { newTenant, shopTenant } from "../support/system.ts";
import { request, until } from "../support/tenant.ts";

const QUESTION = { flow: "question", size: "small" };

const eventsOf = (text) => [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));

test.concurrent("a vague request is asked about, and a question changes nothing", async ({ expect }) => {
  const shop = await shopTenant({
    triage: [{ ...QUESTION, question: "Which cart?" }, QUESTION],
    answer: reply({ text: "It sums the quantities." }),
  });
  const asked = await shop.run("The cart");
  expect(asked).toMatchObject({ state: "input-required", question: "Which cart?" });

  const task = await shop.answer(asked.id, "What does itemCount do?");
  expect(task).toMatchObject({ state: "completed", answer: "It sums the quantities.", branch: null, proof: null });
  expect(shop.callsWith("submit_answer")[0].prompt).toContain("line.quantity");
  expect(branchesOf(shop.bare)).toEqual(["main"]);
  const { messages } = await shop.must("GET", "/chat");
  expect(messages.map(({ text }) => text).reverse()).toEqual([
    "The cart",
    expect.any(String),
    "Which cart?",
    "What does itemCount do?",
    expect.any(String),
    "It sums the quantities.",
  ]);

  const all = eventsOf(await shop.must("GET", `/tasks/${task.id}/events`));
  expect(all.map(({ seq }) => seq)).toEqual(Array.from({ length: task.seq }, (_, index) => index + 1));
  const resumed = await shop.must("GET", `/tasks/${task.id}/events`, undefined, { headers: { "last-event-id": "5" } });
  expect(eventsOf(resumed)).toEqual(all.slice(5));
});

test.concurrent("a running task answers questions, and takes a correction before it publishes", async ({ expect }) => {
  const patch = held(PATCH);
  const shop = await shopTenant({ patch, answer: { answer: "It is writing the patch." } });
  const id = await shop.start(REQUEST);
  await until(() => shop.callsWith("submit_patch").length);

  expect(await shop.say(id, "status?")).toContain("develop phase");
  expect(await shop.say(id, "Why is this taking so long?")).toBe("It is writing the patch.");
  await shop.say(id, "Can you keep it a named export?");
  patch.release();

  expect(await shop.settle(id)).toMatchObject({
    state: "completed",
    corrections: ["Can you keep it a named export?"],
    findings: [],
  });
  expect(shop.callsWith("submit_patch")[1].last).toContain("keep it a named export");
  expect(shop.callsWith("submit_review")[0].prompt).toContain("keep it a named export");
});

test.concurrent("a canceled task publishes nothing, and its last call is still counted", async ({ expect }) => {
  const patch = held(PATCH);
  const shop = await shopTenant({ patch });
  const id = await shop.start(REQUEST);
  await until(() => shop.callsWith("submit_patch").length);
  await shop.say(id, "Stop, please.");
  patch.release();

  const task = await until(async () => {
    const now = await shop.must("GET", `/tasks/${id}`);
    return now.usage.calls >= 2 && now;
  });
  expect(task).toMatchObject({ state: "canceled", attempts: [] });
  expect((await shop.must("POST", `/tasks/${id}/cancel`)).state).toBe("canceled");
  expect(branchesOf(shop.bare)).toEqual(["main"]);
});

test.concurrent("one Idempotency-Key starts one task", async ({ expect }) => {
  const shop = await shopTenant({ triage: QUESTION, answer: { answer: "Yes." } });
  const send = (message) => shop.call("POST", "/chat", { message }, { headers: { "idempotency-key": "once" } });
  const replies = await Promise.all([1, 2, 3].map(() => send("Is there a cart?")));
  await shop.settle(replies[0].json.task_id);

  expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
  expect(shop.callsWith("submit_triage")).toHaveLength(1);
  expect((await send("Something else")).status).toBe(409);
});

test.concurrent("a risky plan waits for a person, who can change it and then approve it", async ({ expect }) => {
  const shop = await shopTenant({}, { settings: { protected_paths: ["src/"] } });
  const waiting = await shop.run(REQUEST);
  expect(waiting).toMatchObject({
    state: "input-required",
    waiting_for: "approval",
    attempts: [],
    question: expect.stringContaining("src/cart.js"),
  });

  shop.script({ ...SCRIPT, brief: { ...BRIEF, feature_summary: "Tax, second plan" } });
  expect(await shop.answer(waiting.id, "Looks good, but do not round")).toMatchObject({
    waiting_for: "approval",
    question: expect.stringContaining("second plan"),
  });
  expect((await shop.answer(waiting.id, "Approved, thanks!")).state).toBe("completed");
});

test.concurrent("a repository with no tests is reported before a model is paid, and can be mended", async ({
  expect,
}) => {
  const { "test/count.test.js": oldTest, ...untested } = FILES;
  const tenant = await newTenant(SCRIPT);
  const bare = await tenant.addRepo(untested);
  const waiting = await tenant.run(REQUEST);
  expect(waiting).toMatchObject({ state: "input-required", waiting_for: "obstacle" });
  expect(tenant.model.calls).toEqual([]);

  const head = pushFiles(bare, "main", { "test/count.test.js": oldTest });
  expect(await tenant.answer(waiting.id, "retry")).toMatchObject({
    state: "completed",
    proof: { verdict: "proven", base_commit: head },
  });
});

test.concurrent("a change to CI alone is approved, then published only as unproven", async ({ expect }) => {
  const path = ".github/workflows/test.yml";
  const shop = await shopTenant({
    brief: { ...BRIEF, files_to_create: [{ path, purpose: "CI" }], files_to_modify: [], test_scenarios: [] },
    patch: { summary: "Run the tests on push", edits: [{ path, content: "on: push\n" }] },
  });
  const { id, waiting_for } = await shop.run("Run the tests in CI.");
  expect(waiting_for).toBe("approval");
  expect(await shop.answer(id, "approve")).toMatchObject({
    waiting_for: "unproven",
    question: expect.stringContaining(path),
  });
  expect(await shop.answer(id, "publish")).toMatchObject({ state: "completed", verdict: "unproven" });
});

test.concurrent("an unreachable or empty repository fails the task with the cause", async ({ expect }) => {
  const tenant = await newTenant();
  const empty = scratch();
  git(empty, "init", "--quiet", "--bare");
  await tenant.asAdmin("PUT", "/repos/empty", { url: empty });
  await tenant.asAdmin("PUT", "/repos/gone", { url: `${empty}/nowhere` });

  expect(await tenant.run(REQUEST, "empty")).toMatchObject({ state: "failed", error: { code: "repo-empty" } });
  expect(await tenant.run(REQUEST, "gone")).toMatchObject({ state: "failed", error: { code: "repo-unreachable" } });
  expect(tenant.model.calls).toEqual([]);
});

test.concurrent("bad requests are refused with a code and the cause", async ({ expect }) => {
  const tenant = await newTenant();
  await tenant.asAdmin("PUT", "/repos/shop", { url: makeBare(FILES) });
  const cases = [
    ["POST", "/chat", '{"message": ', 400, "invalid-json", /not valid JSON/],
    ["POST", "/chat", { message: " " }, 400, "invalid-request", /^message/],
    ["POST", "/chat", { message: "x".repeat(64_001) }, 400, "invalid-request", /64000 characters/],
    ["POST", "/chat", { message: "x".repeat(1_100_000) }, 413, "too-large", /1024 KiB/],
    ["POST", "/chat", { message: "Hi", repo: "shoop" }, 404, "repo-unknown", /Registered: shop/],
    ["POST", "/chat", { message: "Hi", task_id: "nope" }, 404, "not-found", /no task/],
    ["GET", "/tasks?cursor=nonsense", undefined, 400, "invalid-request", /cursor/],
    ["GET", "/artifacts/tasks/none.json", undefined, 404, "not-found", /no artifact/],
    ["PUT", "/repos/mine", { url: "/some/folder" }, 403, "forbidden", /admin token/],
    ["PUT", "/repos/mine", { url: "https://localhost/x.git" }, 403, "forbidden", /admin token/],
    ["PATCH", "/repos/shop", { url: "/some/folder" }, 403, "forbidden", /admin token/],
    ["PATCH", "/settings", { local_llm: { url: "http://localhost:1", model: "m" } }, 403, "forbidden", /admin token/],
    ["PUT", "/repos/mine", { url: "https://example.com/x.git", aproval: "always" }, 400, "invalid-request", /aproval/],
  ];
  for (const [method, path, body, status, code, message] of cases) {
    const { status: got, json } = await tenant.call(method, path, body);
    expect([path, got, json.error]).toEqual([path, status, { code, message: expect.stringMatching(message) }]);
  }
  expect((await tenant.call("GET", "/tasks", undefined, { key: null })).status).toBe(401);
  expect((await request(tenant.url, "POST", "/admin/tenants", { body: { id: tenant.id } })).status).toBe(409);
});

test.concurrent("a token pasted into a repository's URL is kept as a secret", async ({ expect }) => {
  const tenant = await newTenant();
  await tenant.must("PUT", "/repos/shop", { url: "https://hunter2:x-oauth-basic@example.com/shop.git" });
  await tenant.must("PATCH", "/repos/shop", { approval: "always" });

  const { text, json } = await tenant.call("GET", "/repos");
  expect(json.repos).toMatchObject([{ url: "https://example.com/shop.git", approval: "always", git_credentials: {} }]);
  expect(text).not.toContain("hunter2");
});

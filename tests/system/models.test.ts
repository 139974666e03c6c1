import { test } from "vitest";
import { calling, reply } from "../support/script.ts";
import { PATCH, REQUEST } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";

const QUESTION = { flow: "question", size: "small" };
const ASK = "What does the cart do?";
const triageCall = (input) => [{ name: "submit_triage", input }];
const asking = (triage, options) => shopTenant({ triage, answer: { answer: "It counts." } }, options);
const useLocal = (tenant, settings, more) =>
  tenant.asAdmin("PATCH", "/settings", { local_llm: { url: tenant.model.url, model: "small", ...more }, ...settings });

test.concurrent.for([
  ["max_tokens", "cut off"],
  ["schema_enforcement_failed", "missed the tool's schema"],
])("the tools of a reply that ends in %s are never run", async ([stop_reason, told], { expect }) => {
  const tenant = await asking([
    reply({ stop_reason, tools: triageCall({ flow: "feature", size: "small" }) }),
    QUESTION,
  ]);
  expect(await tenant.run(ASK)).toMatchObject({ state: "completed", triage: QUESTION, usage: { calls: 3 } });

  const [first, second] = tenant.callsWith("submit_triage");
  expect(second.last).toContain(told);
  expect(second.turn).toBe(0);
  expect(second.request.max_tokens).toBeGreaterThan(first.request.max_tokens);
});

test.concurrent("a paused search is sent back untouched", async ({ expect }) => {
  const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "carts" } };
  const tenant = await asking([
    reply({ stop_reason: "pause_turn", blocks: [search], usage: { server_tool_use: { web_search_requests: 1 } } }),
    QUESTION,
  ]);
  const task = await tenant.run(ASK);

  expect(tenant.callsWith("submit_triage")[1].request.messages.at(-1)).toMatchObject({
    role: "assistant",
    content: [{ type: "thinking" }, search],
  });
  expect(task.usage.usd).toBeGreaterThan(0.01);
});

test.concurrent("invalid output goes back with the reason, three times at most", async ({ expect }) => {
  const tenant = await asking([
    { flow: "banana", size: "small" },
    reply({ text: "It is a question." }),
    calling("submit_nonsense", {}),
  ]);
  expect(await tenant.run(ASK)).toMatchObject({
    state: "failed",
    error: { code: "malformed-output" },
    usage: { calls: 3 },
  });
  expect(tenant.model.calls.map(({ last }) => last)).toEqual([
    expect.any(String),
    expect.stringMatching(/Invalid input[\s\S]*flow/),
    expect.stringContaining("No tool was called"),
  ]);
});

test.concurrent("a refusal ends the task with its category", async ({ expect }) => {
  const tenant = await asking(
    reply({
      stop_reason: "refusal",
      stop_details: { type: "refusal", category: "cyber" },
      tools: triageCall(QUESTION),
    }),
  );
  expect(await tenant.run(ASK)).toMatchObject({
    state: "failed",
    triage: null,
    error: { code: "model-refusal", message: expect.stringContaining("cyber") },
  });
});

test.concurrent.for([
  ["overload", { status: 529, type: "overloaded_error" }],
  ["a rate limit", { status: 429, type: "rate_limit_error", headers: { "retry-after": "1" } }],
  [
    "an error inside the stream",
    { stream_error: "overloaded_error", tools: triageCall({ flow: "feature", size: "small" }) },
  ],
  ["a stream with no end", { drop: true, tools: triageCall({ flow: "feature", size: "small" }) }],
])("after %s the same call is made again", async ([, failure], { expect }) => {
  const tenant = await asking([reply(failure), QUESTION]);
  expect(await tenant.run(ASK)).toMatchObject({ state: "completed", triage: QUESTION, usage: { calls: 2 } });
  const [first, second] = tenant.model.calls;
  expect(second.request).toEqual(first.request);
});

test.concurrent.for([
  ["a wrong key", { status: 401, type: "authentication_error" }, /ANTHROPIC_API_KEY/],
  [
    "no balance",
    { status: 400, type: "invalid_request_error", message: "Your credit balance is too low" },
    /Add credit/,
  ],
  [
    "a spend cap",
    { status: 429, type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } },
    /spend limit/,
  ],
])("%s parks the task at once, until it is mended", async ([, failure, remedy], { expect }) => {
  const tenant = await asking([
    (call) => reply({ message: `Refused ${call.headers.authorization}`, ...failure }),
    QUESTION,
  ]);
  const parked = await tenant.run(ASK);
  expect(parked).toMatchObject({ state: "input-required", question: expect.stringMatching(remedy) });
  expect(parked.question).not.toContain(`key-of-${tenant.id}`);
  expect(tenant.model.calls).toHaveLength(1);

  await tenant.must("PATCH", "/settings", { anthropic_api_key: "a-new-key" });
  expect((await tenant.answer(parked.id, "retry")).state).toBe("completed");
  expect(tenant.model.calls[1].headers.authorization).toBe("Bearer a-new-key");
});

test.concurrent("each kind of token is priced apart, and only a conversation that may go on is cached", async ({
  expect,
}) => {
  const usage = {
    input_tokens: 1000,
    cache_creation_input_tokens: 2000,
    cache_read_input_tokens: 4000,
    output_tokens: 100,
  };
  const tenant = await shopTenant({
    triage: { flow: "feature", size: "medium" },
    patch: reply({ usage, tools: [{ name: "submit_patch", input: PATCH }] }),
  });
  const task = await tenant.run(REQUEST);

  expect(task.steps.find(({ skill }) => skill === "develop").usd).toBeCloseTo(
    (1000 * 2 + 2000 * 2.5 + 4000 * 0.1 + 100 * 10) / 1e6,
    9,
  );
  expect(tenant.model.calls.map(({ request }) => Boolean(request.cache_control))).toEqual([false, true, false]);
});

test.concurrent("local mode goes through the same loop", async ({ expect }) => {
  const tenant = await shopTenant({ patch: [calling("read_file", { path: "package.json" }), PATCH] });
  await useLocal(tenant, { mode: "local" });

  expect(await tenant.run(REQUEST)).toMatchObject({ state: "completed", usage: { usd: 0 } });
  expect(new Set(tenant.model.calls.map(({ api, model }) => `${api} ${model}`))).toEqual(new Set(["openai small"]));
  expect(tenant.callsWith("submit_patch")[1].request.messages.at(-1)).toMatchObject({
    role: "tool",
    content: expect.stringContaining("corner-shop"),
  });
});

test.concurrent("a team in local mode says on the task that it had no web search", async ({ expect }) => {
  const tenant = await shopTenant({ triage: { flow: "feature", size: "small", team: true } });
  await useLocal(tenant, { mode: "local" });
  expect(await tenant.run(REQUEST)).toMatchObject({
    state: "completed",
    notices: [expect.stringContaining("had no web search")],
  });
});

test.concurrent("a prompt larger than the local context is never sent", async ({ expect }) => {
  const tenant = await asking(QUESTION);
  await useLocal(tenant, { mode: "local" }, { context_tokens: 4096 });

  expect(await tenant.run(`${"Tell me about the cart. ".repeat(600)}Well?`)).toMatchObject({
    state: "failed",
    error: { code: "context-full", message: expect.stringContaining("LOCAL_LLM_CONTEXT") },
  });
  expect(tenant.model.calls).toEqual([]);
});

test.concurrent("an outage of live falls back to local where the tenant says so", async ({ expect }) => {
  const tenant = await asking((call) =>
    call.api === "anthropic" ? reply({ status: 503, type: "api_error" }) : QUESTION,
  );
  await useLocal(tenant, { fallback: "local" });

  expect(await tenant.run(ASK)).toMatchObject({
    state: "completed",
    notices: [expect.stringContaining("local model")],
  });
  expect(tenant.model.calls.map(({ api }) => api)).toEqual(["anthropic", "anthropic", "openai", "openai"]);
});

test.concurrent("a stored key does not follow a changed address", async ({ expect }) => {
  const tenant = await asking(QUESTION);
  expect((await tenant.must("PATCH", "/settings", { fallback: "local" })).secrets_set).toEqual(["anthropic_api_key"]);
  expect((await tenant.must("PATCH", "/settings", { anthropic_base_url: "https://example.com" })).secrets_set).toEqual(
    [],
  );
});

test.concurrent("with no model configured, a request is refused and nothing is mocked", async ({ expect }) => {
  const tenant = await asking(QUESTION);
  await tenant.must("PATCH", "/settings", { anthropic_api_key: null, anthropic_base_url: null });
  expect((await tenant.call("POST", "/chat", { message: ASK })).json.error).toEqual({
    code: "model-not-configured",
    message: expect.stringContaining("ANTHROPIC_API_KEY"),
  });
});

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, it } from "vitest";
import { failureOf } from "#core/errors.ts";
import { CODEBASE_TOOLS } from "#core/runner/codebase-tools.ts";
import { OPERATIONS } from "#core/runner/operations.ts";
import { handlerFor } from "../../containers/runner/handlers.ts";
import worker from "../../workers/codebase-mcp/index.ts";
import { codebase } from "./codebase-support.ts";

let repo: Awaited<ReturnType<typeof codebase>>;
const artifacts = new Map<string, unknown>();
const scopes: unknown[] = [];

// The bindings lead straight to the runner's handlers; tests/system runs this Worker under workerd.
const env = {
  ARTIFACTS: { get: async (key: string) => (artifacts.has(key) ? Response.json(artifacts.get(key)) : null) },
  READER: {
    async submit({ scope, operation, input }) {
      scopes.push(scope);
      return (await handlerFor(operation))(OPERATIONS[operation].input.parse(input), repo.job).then(
        (output) => ({ status: "done", output, duration_ms: 0 }),
        (error) => ({ status: "failed", failure: failureOf(error) }),
      );
    },
  },
};

const fetch = (url, init?) => worker.fetch(new Request(url, init), env as never);
const urlOf = (pin = {}) =>
  new URL(`http://codebase/mcp?${new URLSearchParams({ tenant: "acme", repo: "app", commit: repo.commit, ...pin })}`);

const CLIENTS = {
  async "2026-07-28"(url: URL) {
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    await client.connect(new StreamableHTTPClientTransport(url, { fetch }));
    return client;
  },
  async "2025"(url: URL) {
    const client = new OlderClient({ name: "test", version: "1" });
    await client.connect(new OlderTransport(url, { fetch }));
    return client;
  },
};

beforeAll(async () => {
  repo = await codebase({ "package.json": '{"name": "shop"}', "index.js": "export function total() {}\n" });
  artifacts.set("acme/task/patch.json", { patch: await repo.patch({ "index.js": "export function sum() {}\n" }) });
});

describe.each(Object.entries(CLIENTS))("a %s client", (_, connect) => {
  const call = async (name: string, input: object, pin = {}) => {
    const client = await connect(urlOf(pin));
    const result = await client.callTool({ name, arguments: { ...input } });
    await client.close();
    return { ...result, text: result.content[0].text };
  };

  it("is offered every tool, each read-only", async () => {
    const { tools } = await (await connect(urlOf())).listTools();
    expect(tools.map(({ name }) => name)).toEqual(Object.keys(CODEBASE_TOOLS));
    expect(tools.every(({ annotations }) => annotations?.readOnlyHint)).toBe(true);
  });

  it("gets facts, and context with its paths", async () => {
    expect((await call("get_repo_info", {})).text).toContain(`Commit ${repo.commit}, 2 files.`);
    expect(await call("context", { query: "Speed up total()" })).toMatchObject({
      text: "=== index.js\nexport function total() {}",
      structuredContent: { paths: ["index.js"] },
    });
  });

  it("reads the tree that the URL pins, whatever the arguments say", async () => {
    const input = {
      path: "index.js",
      commit: "0".repeat(40),
      patch: artifacts.values().next().value.patch,
      tenant: "other",
    };
    expect((await call("read_file", input, { task: "t1" })).text).toContain("total");
    expect(scopes.at(-1)).toEqual({ tenant: "acme", repo: "app", task: "t1" });
    expect((await call("read_file", { path: "index.js" }, { patch: "acme/task/patch.json" })).text).toContain("sum");
  });

  it("gets a failure as a result that a model can read", async () => {
    expect(await call("read_file", { path: "../x" })).toMatchObject({
      isError: true,
      text: expect.stringContaining("outside the repository"),
      _meta: { "agentikas/failure": { code: "invalid-path", retry: false } },
    });
    expect((await call("list_directory", {}, { patch: "acme/gone" })).text).toContain("No artifact acme/gone");
  });
});

it.each([
  { commit: "main" },
  { tenant: "" },
  { patch: "acme-two/task/patch.json" },
  { tenant: "acme/task", patch: "acme/task/patch.json" },
])("refuses the pin %j", async (pin) => {
  const response = await fetch(urlOf(pin), { method: "POST" });
  expect([response.status, (await response.json()).error.code]).toEqual([400, "invalid-request"]);
});

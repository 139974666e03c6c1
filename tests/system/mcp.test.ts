import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OlderTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, test } from "vitest";
import { branchesOf, git, pushFiles } from "../support/git.ts";
import { REQUEST } from "../support/shop.ts";
import { newTenant, shopTenant } from "../support/system.ts";

const ABOUT = { name: "editor", version: "1" };
const LINES = {
  "2026-07-28": [
    () => new Client(ABOUT, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    StreamableHTTPClientTransport,
  ],
  2025: [() => new OlderClient(ABOUT), OlderTransport],
};

describe.each(Object.keys(LINES))("a %s client", (line) => {
  async function connect({ url, id, key }, path) {
    const [make, Transport] = LINES[line];
    const client = Object.assign(make(), { errors: [], onerror: (error) => client.errors.push(error) });
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await client.connect(new Transport(new URL(`${url}/t/${id}${path}`), { requestInit }));
    return Object.assign(client, {
      async use(name, input) {
        const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
        if (isError) throw new Error(content[0].text);
        return structuredContent ?? content[0].text;
      },
    });
  }
  const readerOf = async (tenant) => ({
    ...tenant,
    key: (await tenant.must("POST", "/keys", { name: "reader", role: "read" })).api_key,
  });

  test.concurrent("starts, follows and approves a task, which a read key can only follow", async ({ expect }) => {
    const shop = await shopTenant({}, { settings: { approval: "always" } });
    const [editor, reader] = [await connect(shop, "/mcp"), await connect(await readerOf(shop), "/mcp")];
    const start = { request: REQUEST, idempotency_key: "one" };
    const { task_id } = await editor.use("start_task", start);
    expect((await editor.use("start_task", start)).task_id).toBe(task_id);
    async function follow() {
      const task = await reader.use("get_task", { task_id });
      return task.state === "working" ? follow() : task;
    }
    expect(await follow()).toMatchObject({ waiting_for: "approval", brief: { feature_summary: "Add tax to a price" } });

    const writing = (await reader.listTools()).tools.filter(({ annotations }) => !annotations.readOnlyHint);
    expect(writing.map(({ name }) => name)).toEqual(["start_task", "answer_task", "cancel_task"]);
    for (const { name } of writing)
      await expect(reader.use(name, { request: "More.", task_id, message: "cancel" })).rejects.toThrow("can only read");

    await editor.use("answer_task", { task_id, message: "approve" });
    const done = await follow();
    expect([done.state, done.proof.verdict]).toEqual(["completed", "proven"]);
    expect(branchesOf(shop.bare)).toContain(done.branch);
    expect((await reader.use("list_tasks", {})).tasks).toMatchObject([{ id: task_id }]);
    expect((await reader.use("list_repositories", {})).repos).toMatchObject([{ name: "shop" }]);
    await expect(editor.use("cancel_task", { task_id })).rejects.toThrow("conflict: The task is already completed");
    await expect((await connect(await newTenant(), "/mcp")).use("get_task", { task_id })).rejects.toThrow("not-found");
    expect(editor.errors).toEqual([]);
  });

  test.concurrent("reads a repository at its base branch or a commit, and never another tenant's", async ({
    expect,
  }) => {
    const [shop, other] = await Promise.all([shopTenant(), shopTenant({}, { files: { "note.txt": "theirs\n" } })]);
    const first = pushFiles(shop.bare, "main", { "note.txt": "first\n" });
    git(shop.bare, "branch", "next");
    pushFiles(shop.bare, "next", { "note.txt": "second\n" });
    await shop.asAdmin("PATCH", "/repos/shop", { base_branch: "next" });
    const reader = await readerOf(shop);
    const note = async (query) =>
      (await connect(reader, `/repos/shop/mcp${query}`)).use("read_file", { path: "note.txt" });

    expect(await note("")).toContain("second");
    expect(await note(`?commit=${first}`)).toContain("first");
    expect(await note(`?tenant=${other.id}&patch=${shop.id}/none.json`)).toContain("second");
    expect((await shop.call("POST", "/repos/shop/mcp?commit=main", {})).json.error.message).toContain("commit");
    await expect(connect({ ...reader, id: other.id }, "/repos/shop/mcp")).rejects.toThrow();
    await shop.must("DELETE", "/repos/shop");
    await expect(note("")).rejects.toThrow();
  });
});

test.concurrent("a foreign web page is turned away", async ({ expect }) => {
  const tenant = await newTenant();
  const ping = (origin) =>
    tenant.call(
      "POST",
      "/mcp",
      { jsonrpc: "2.0", id: 1, method: "ping" },
      {
        headers: { origin, accept: "application/json, text/event-stream" },
      },
    );
  expect([(await ping("https://example.com")).status, (await ping(tenant.url)).status]).toEqual([403, 200]);
});

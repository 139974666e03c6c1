import { ListTasksRequest, SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { TaskNotCancelableError, TaskNotFoundError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { test } from "vitest";
import { branchesOf } from "../support/git.ts";
import { FILES, REQUEST } from "../support/shop.ts";
import { newTenant, shopTenant } from "../support/system.ts";

const FEATURE = { flow: "feature", size: "small" };
const ASKING = { ...FEATURE, question: "Which tax?" };

function clientOf({ url, id, key }) {
  const fetchImpl = (input, init) =>
    fetch(input, { ...init, headers: { ...init?.headers, authorization: `Bearer ${key}` } });
  return new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl })],
    cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  }).createFromUrl(`${url}/t/${id}/`);
}

const message = (text, more = {}) => ({
  messageId: crypto.randomUUID(),
  role: "ROLE_USER",
  parts: [{ text }],
  ...more,
});
const saying = (text, more, configuration) =>
  SendMessageRequest.fromJSON({ message: message(text, more), configuration });
const wire = async (task) => Task.toJSON(await task);
const dataOf = ({ artifacts }, name) => artifacts.find((artifact) => artifact.name === name).parts[0].data;

const rpc = (tenant, method, params, options) =>
  tenant.call(
    "POST",
    "/a2a",
    { jsonrpc: "2.0", id: 7, method, params },
    { headers: { "a2a-version": "1.0" }, ...options },
  );

test.concurrent("a send blocks until input is required, and its answer until the branch is pushed", async ({
  expect,
}) => {
  const shop = await shopTenant({ triage: [ASKING, FEATURE] });
  const client = await clientOf(shop);
  const request = saying(REQUEST, { contextId: "talk-1" });
  const [asked, again] = await Promise.all([wire(client.sendMessage(request)), wire(client.sendMessage(request))]);
  expect(asked).toMatchObject({ contextId: "talk-1", status: { state: "TASK_STATE_INPUT_REQUIRED" } });
  expect(asked.status.message.parts[0].text).toContain("Which tax?");
  expect([again.id, shop.callsWith("submit_triage").length]).toEqual([asked.id, 1]);

  const answer = saying("Sales tax.", { taskId: asked.id });
  const done = await wire(client.sendMessage(answer));
  expect([done.status.state, dataOf(done, "proof").verdict]).toEqual(["TASK_STATE_COMPLETED", "proven"]);
  expect(branchesOf(shop.bare)).toContain(dataOf(done, "change").branch);
  const said = done.history.filter(({ role }) => role === "ROLE_USER").map(({ parts }) => parts[0].text);
  expect(said).toEqual([REQUEST, "Sales tax."]);

  expect((await wire(client.sendMessage(answer))).history).toEqual(done.history);
  expect((await wire(client.getTask({ id: done.id, historyLength: 1 }))).history).toEqual(done.history.slice(-1));
  await expect(client.sendMessage(saying("More.", { taskId: done.id }))).rejects.toThrow(UnsupportedOperationError);
  await expect(client.resubscribeTask({ id: done.id }).next()).rejects.toThrow("The task is completed");
  await expect(client.cancelTask({ id: done.id })).rejects.toThrow(TaskNotCancelableError);
  await expect((await clientOf(await newTenant())).getTask({ id: done.id })).rejects.toThrow(TaskNotFoundError);
});

test.concurrent("a stream ends where a person is needed, and a subscriber sees the rest", async ({ expect }) => {
  const shop = await shopTenant({ triage: [ASKING, FEATURE] });
  const client = await clientOf(shop);
  const all = async (stream) => (await Array.fromAsync(stream)).map(StreamResponse.toJSON);
  const streamed = await all(client.sendMessageStream(saying(REQUEST)));
  const { id } = streamed[0].task;
  const last = streamed.at(-1);
  expect((last.statusUpdate ?? last.task).status.state).toBe("TASK_STATE_INPUT_REQUIRED");

  const subscription = client.resubscribeTask({ id });
  expect((await subscription.next()).value.payload.value.id).toBe(id);
  await shop.say(id, "Sales tax.");
  const updates = await all(subscription);
  const statuses = updates.flatMap(({ statusUpdate }) => statusUpdate?.status ?? []);
  expect(new Set(statuses.slice(0, -1).map(({ state }) => state))).not.toContain("TASK_STATE_INPUT_REQUIRED");
  expect(statuses.map(({ message }) => message?.parts[0].text)).toContain("Phase: verify");
  expect(
    updates.slice(-4).map((update) => update.artifactUpdate?.artifact.name ?? update.statusUpdate.status.state),
  ).toEqual(["brief", "proof", "change", "TASK_STATE_COMPLETED"]);
});

test.concurrent("metadata names the repository, and tasks are listed, filtered and canceled", async ({ expect }) => {
  const held = Promise.withResolvers();
  const shop = await shopTenant({ triage: () => held.promise });
  await shop.addRepo(FILES, {}, "till");
  const client = await clientOf(shop);
  await expect(client.sendMessage(saying(REQUEST))).rejects.toThrow("Registered: shop, till");

  const start = (repo, more) =>
    wire(client.sendMessage(saying(REQUEST, { metadata: { repo }, ...more }, { returnImmediately: true })));
  const [first, second] = [await start("till", { contextId: "talk" }), await start("shop")];
  expect([first.metadata.repo, first.status.state]).toEqual(["till", "TASK_STATE_WORKING"]);
  expect((await wire(client.cancelTask({ id: first.id }))).status.state).toBe("TASK_STATE_CANCELED");
  held.resolve(ASKING);
  await shop.settle(second.id);

  const list = (filter) => client.listTasks(ListTasksRequest.fromJSON(filter));
  const ids = async (filter) => (await list(filter)).tasks.map(({ id }) => id);
  const page = await list({ pageSize: 1 });
  expect([page.totalSize, page.tasks[0].id]).toEqual([2, second.id]);
  expect(await ids({ pageToken: page.nextPageToken })).toEqual([first.id]);
  expect(await ids({ status: "TASK_STATE_INPUT_REQUIRED", historyLength: 1 })).toEqual([second.id]);
  expect([await ids({ contextId: "talk" }), await ids({ contextId: second.contextId })]).toEqual([
    [first.id],
    [second.id],
  ]);
  expect(await ids({ statusTimestampAfter: "2999-01-01T00:00:00Z" })).toEqual([]);

  const { api_key: key } = await shop.must("POST", "/keys", { name: "reader", role: "read" });
  const cancelling = { message: message("cancel", { taskId: second.id }), id: second.id };
  for (const method of ["SendMessage", "SendStreamingMessage", "CancelTask"])
    expect((await rpc(shop, method, cancelling, { key })).status).toBe(403);
  const read = await rpc(shop, "GetTask", { id: second.id }, { key });
  expect(read.json.result.status.state).toBe("TASK_STATE_INPUT_REQUIRED");

  const reused = await rpc(shop, "SendMessage", { message: message("No.", { taskId: second.id, contextId: "talk" }) });
  expect(reused.json.error.code).toBe(-32602);
});

test.concurrent("each mistake gets A2A's code for it", async ({ expect }) => {
  const shop = await shopTenant();
  const push = { taskPushNotificationConfig: { url: "https://example.com/" } };
  const cases = [
    [-32601, "message/send", {}],
    [-32600, "", {}],
    [-32602, "SendMessage", {}],
    [-32602, "SendMessage", { message: message(" ") }],
    [-32602, "SendMessage", { message: message(REQUEST, { messageId: "" }) }],
    [-32602, "SendMessage", { message: message(REQUEST, { metadata: { repo: "other" } }) }],
    [-32602, "ListTasks", { pageSize: 101 }],
    [-32602, "ListTasks", { pageToken: "x" }],
    [-32602, "ListTasks", { status: "working" }],
    [-32001, "SendStreamingMessage", { message: message("Yes", { taskId: "none" }) }],
    [-32001, "SubscribeToTask", { id: "none" }],
    [-32001, "CancelTask", { id: "none" }],
    [-32003, "SendMessage", { message: message(REQUEST), configuration: push }],
    [-32003, "ListTaskPushNotificationConfigs", { taskId: "none" }],
    [-32004, "GetExtendedAgentCard"],
    [-32005, "SendMessage", { message: message("", { parts: [{ url: "https://example.com/a.png" }] }) }],
    [-32009, "ListTasks", {}, { headers: {} }],
  ];
  for (const [code, ...request] of cases)
    expect([request, (await rpc(shop, ...request)).json.error?.code]).toEqual([request, code]);
  expect((await shop.call("POST", "/a2a", "{")).json.error.code).toBe(-32700);
  expect((await shop.must("GET", "/tasks")).tasks).toEqual([]);
});

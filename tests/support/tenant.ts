import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { makeBare } from "./git.ts";
import { ADMIN_TOKEN } from "./instance.ts";
import { startModelServer } from "./model-server.ts";
import { scripted } from "./script.ts";

export async function request(url, method, path, { body, key = ADMIN_TOKEN, headers } = {}) {
  const response = await fetch(url + path, {
    method,
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }), ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const json = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
  return { status: response.status, headers: response.headers, text, json };
}

/** Polls until `probe` gives something. The test's own time limit ends the wait. */
export async function until(probe, seconds = 110) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Still waiting for ${probe}`);
}

/** A new tenant of the instance at `url`, with a scripted model of its own. Paths are under `/t/<id>`. */
export async function tenantAt(url, script = {}) {
  const id = `t${randomBytes(5).toString("hex")}`;
  const model = await startModelServer(scripted(script));
  const { api_key: key } = (await request(url, "POST", "/admin/tenants", { body: { id } })).json;
  const call = (method, path, body, options) => request(url, method, `/t/${id}${path}`, { body, key, ...options });
  async function must(...args) {
    const { status, text, json } = await call(...args);
    if (status >= 300) throw new Error(`${args[0]} ${args[1]} gave ${status}: ${text}`);
    return json ?? text;
  }
  const asAdmin = (method, path, body) => must(method, path, body, { key: ADMIN_TOKEN });
  await asAdmin("PATCH", "/settings", { anthropic_base_url: model.url, anthropic_api_key: `key-of-${id}` });

  const tenant = {
    ...{ url, id, key, model, call, must, asAdmin },
    script(next) {
      model.answer = scripted(next);
    },
    /** Registers a new bare repository holding `files`, and gives its path. */
    async addRepo(files, settings = {}, name = "shop") {
      const bare = makeBare(files);
      await asAdmin("PUT", `/repos/${name}`, { url: bare, ...settings });
      return bare;
    },
    start: async (message, repo) => (await must("POST", "/chat", { message, repo })).task_id,
    say: async (task_id, message) => (await must("POST", "/chat", { message, task_id })).reply,
    /** The task once it has ended or waits for a person. */
    async settle(taskId) {
      const task = await must("GET", `/tasks/${taskId}?wait=280`);
      if (model.refused.length) throw new Error(`The real API would refuse a request: ${model.refused[0]}`);
      return task;
    },
    run: async (message, repo) => tenant.settle(await tenant.start(message, repo)),
    async answer(taskId, message) {
      await tenant.say(taskId, message);
      return tenant.settle(taskId);
    },
    artifacts: async (taskId, kind = "") =>
      (await must("GET", `/artifacts?task=${taskId}${kind && `&kind=${kind}`}`)).artifacts,
    /** The model calls that were offered this tool. */
    callsWith: (tool) => model.calls.filter(({ tools }) => tools.includes(tool)),
  };
  return tenant;
}

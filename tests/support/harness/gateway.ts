// The real gateway, with a meter on its bindings, a hand on each call to an agent, and its objects' storage in reach.
import { AGENTS, bindingName } from "#core/steps/contract.ts";
import { app } from "../../../workers/gateway/app.ts";
import gateway, * as real from "../../../workers/gateway/index.ts";
import { ROUTES } from "../../../workers/gateway/routes/index.ts";
import { bytesOf, metered, peak } from "./meter.ts";
import { dumpObject, loadObject } from "./stored.ts";

const SERVICES = [...AGENTS.map(bindingName), "CODEBASE", "SANDBOX", "READER"];

/** Asks the test, before each step, whether to lose the request, lose the reply, or evict the object at the reply. */
function withFaults(ctx, env) {
  const answering = new Set();
  const through = (binding) => async (input, init) => {
    const { scope, skill, step, turn } = JSON.parse(init.body).params.message.parts[0].data;
    const body = JSON.stringify({ ...scope, skill, boundary: `${step}.${turn?.conversation.turns ?? 0}` });
    const fault = await (await fetch(env.FAULTS_URL, { method: "POST", body })).text();
    if (fault === "request") throw new Error("The request was lost.");
    const answer = binding.fetch(input, init).then((response) => response.text());
    answering.add(answer);
    const text = await answer.finally(() => answering.delete(answer));
    if (fault === "reply") throw new Error("The reply was lost.");
    if (fault === "evict") {
      // A model call that is cut off is rightly made again, which would hide one that is wrongly repeated.
      while (answering.size) await Promise.allSettled(answering);
      ctx.abort("Evicted by the test.");
    }
    return new Response(text, { headers: { "content-type": "application/json" } });
  };
  const agents = AGENTS.map(bindingName).map((name) => [name, { fetch: through(env[name]) }]);
  return env.FAULTS_URL ? { ...env, ...Object.fromEntries(agents) } : env;
}

const inReach = (Base) =>
  class extends Base {
    dump() {
      return JSON.stringify(dumpObject(this.ctx.storage));
    }

    /** Ends with an error, as the object must start again from what was loaded. */
    async load(stored) {
      await loadObject(this.ctx.storage, JSON.parse(stored));
      await this.ctx.storage.sync();
      this.ctx.abort("Loaded.");
    }
  };

export class TenantObject extends inReach(real.TenantObject) {}

export class TaskObject extends inReach(real.TaskObject) {
  #meter;

  constructor(ctx, env) {
    const meter = metered(env, SERVICES);
    const kv = Object.getPrototypeOf(ctx.storage.kv);
    kv.unmetered ??= kv.put;
    kv.put = function (key, value) {
      peak("value bytes", bytesOf(value));
      return this.unmetered(key, value);
    };
    super(ctx, withFaults(ctx, meter.env));
    this.#meter = meter;
  }

  // Only an alarm is taken to start a fresh count.
  onAlarm() {
    this.#meter.restart();
    return super.onAlarm();
  }
}

const table = () => ({
  routes: ROUTES.map(({ method, path, access }) => ({ method, path, access })),
  served: app.routes.map(({ method, path }) => `${method} ${path}`),
});

export default {
  fetch: (request, env, ctx) =>
    request.url.endsWith("/route-table")
      ? Response.json(table())
      : gateway.fetch(request, metered(env, SERVICES).env, ctx),
};

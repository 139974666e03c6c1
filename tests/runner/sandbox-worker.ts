// The sandbox Worker with a stand-in for `ctx.container`, whose containers are processes that the test starts.
import { exports } from "cloudflare:workers";
import { RepoSettings } from "#core/tenants/repo-settings.ts";
import { saveRepo } from "#core/tenants/repos.ts";
import { migrate } from "../../migrations/migrate.ts";
import { Sandbox as RealSandbox } from "../../workers/sandbox/index.ts";

export { default as Control, Executor, Outbound, Publisher, Roster } from "../../workers/sandbox/index.ts";

/** Outside the object, as a container outlives it. */
const machines = new Map<string, { id: string; running: boolean }>();

export class Sandbox extends RealSandbox {
  #outbound;

  protected override get container() {
    const name = this.ctx.id.name;
    const machine = machines.get(name) ?? { id: "", running: false };
    machines.set(name, machine);
    const platform = (path: string, init?) => fetch(`${this.env.PLATFORM}/${machine.id}${path}`, init);
    return {
      get running() {
        return machine.running;
      },
      start: (options) => {
        Object.assign(machine, { id: crypto.randomUUID(), running: true });
        this.#outbound = undefined;
        this.ctx.waitUntil(platform("/start", { method: "POST", body: JSON.stringify({ name, ...options }) }));
      },
      destroy: async () => {
        machine.running = false;
        await platform("/destroy");
      },
      setInactivityTimeout: async () => {},
      interceptOutboundHttp: async (_, binding) => {
        this.#outbound = binding;
      },
      getTcpPort: () => ({
        async fetch(url, init) {
          const { id } = machine;
          const response = await platform(`/port${new URL(url).pathname}`, init);
          if (response.status === 410 && machine.id === id) machine.running = false;
          if (response.status === 410 || response.status === 425) throw new Error("The container is not listening.");
          return response;
        },
      }),
    };
  }

  override async fetch(request) {
    // The platform keeps an intercept through an eviction, which a field cannot.
    this.#outbound ??= this.ctx.exports.Outbound({ props: this.ctx.storage.kv.get("grant") });
    if (new URL(request.url).pathname !== "/alarm") return this.#outbound.fetch(request);
    await this.alarm();
    return new Response();
  }
}

export default {
  async fetch(request, env) {
    const instance = request.headers.get("instance");
    if (instance) return env.SANDBOXES.getByName(instance).fetch(request);
    const [, entry, method] = new URL(request.url).pathname.split("/");
    const body = await request.json();
    if (entry === "register") {
      await migrate(env);
      await saveRepo(env, { ...RepoSettings.parse(body.settings), tenant: body.tenant, name: "app", trusted: true });
      return Response.json({});
    }
    if (entry === "objects") return Response.json((await env.ARTIFACTS.list()).objects.map(({ key }) => key));
    return Response.json((await exports[entry][method](body)) ?? {});
  },
};

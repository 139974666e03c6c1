import { DurableObject } from "cloudflare:workers";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { log } from "#core/log.ts";
import { callRunner } from "#core/runner/call-runner.ts";
import type { JobRequest } from "#core/runner/client.ts";
import { JobStatus } from "#core/runner/job.ts";
import type { SandboxEnv } from "./env.ts";
import { type Instance, instanceFor, isSingleUse } from "./instances.ts";

/** What the outbound handler is told of the instance that it serves. */
export interface Grant extends Instance {
  token: string;
  /** Asked of the runner once, before any repository code has run beside it. Absent until it has answered. */
  packageHosts?: string[];
}

const PORT = 8080;
const OUTBOUND_HOST = "outbound.agentikas.internal";
export const GIT_URL = `http://${OUTBOUND_HOST}/git`;

const IDLE_MS = 3 * 60_000;
/** The platform's own timer is the last resort, longer than any poll and the idle time after it. */
const INACTIVITY_MS = 15 * 60_000;
const START_DEADLINE_MS = 120_000;
const STARTS_PER_POLL = 2;

/** One container: starts it, forwards jobs to its runner, and stops it when it is done or idle. */
export class Sandbox extends DurableObject<SandboxEnv> {
  #ready?: Promise<Grant>;
  #polls = 0;
  #stops = 0;

  protected get container(): Container {
    if (this.ctx.container) return this.ctx.container;
    throw new AgentikasError("runner-unavailable", "This Worker has no container. Run `agentikas deploy` again.");
  }

  /** Gives a `JobStatus` as JSON. */
  async submit(job: JobRequest): Promise<string> {
    const instance = instanceFor(job);
    this.#polls++;
    await this.ctx.storage.setAlarm(Date.now() + IDLE_MS);
    const status = await this.#forward(instance, job).catch(
      (error): JobStatus => ({ status: "failed", failure: failureOf(error) }),
    );
    this.#polls--;
    if (status.status !== "running" && isSingleUse(instance.kind) && this.#polls === 0) await this.stop();
    else await this.ctx.storage.setAlarm(Date.now() + IDLE_MS);
    return JSON.stringify(status);
  }

  async stop(): Promise<void> {
    const grant = this.ctx.storage.kv.get<Grant>("grant");
    this.ctx.storage.kv.delete("grant");
    this.#stops++;
    this.#ready = undefined;
    if (this.container.running) await this.container.destroy();
    // A job that came meanwhile has started another container, which stays on record.
    if (!grant || this.#ready) return;
    await Promise.all([this.ctx.storage.deleteAll(), this.env.ROSTERS.getByName(grant.tenant).remove(grant.name)]);
  }

  override async alarm(): Promise<void> {
    if (this.#polls > 0) await this.ctx.storage.setAlarm(Date.now() + IDLE_MS);
    else await this.stop();
  }

  /** A job is self-contained, so when its instance vanishes it is sent to a new one. */
  async #forward(instance: Instance, job: JobRequest): Promise<JobStatus> {
    const stops = this.#stops;
    for (let start = 1; ; start++) {
      this.#ready ??= this.#start(instance);
      const ready = this.#ready;
      try {
        const { token } = await ready;
        const access = { url: GIT_URL, authorization: `Bearer ${token}`, trusted: true };
        return JobStatus.parse(await this.#call(token, "/jobs", { ...job, access }));
      } catch (error) {
        if (this.#stops !== stops) throw new AgentikasError("canceled", "The job was cancelled.");
        log("instance-lost", { tenant: instance.tenant, task: instance.task, kind: instance.kind, start });
        if (this.#ready === ready) this.#ready = undefined;
        if (start === STARTS_PER_POLL) throw error;
      }
    }
  }

  /** Also picks up a container that outlived this object's last life, with its jobs still running. */
  async #start(instance: Instance): Promise<Grant> {
    const { container } = this;
    const kept = container.running ? this.ctx.storage.kv.get<Grant>("grant") : undefined;
    const grant = kept ?? { ...instance, token: crypto.randomUUID() };
    if (!kept) {
      if (container.running) await container.destroy();
      this.ctx.storage.kv.put("grant", grant);
      container.start({ enableInternet: false, env: environmentOf(grant) });
      await this.env.ROSTERS.getByName(instance.tenant).add(instance);
    }
    await container.setInactivityTimeout(INACTIVITY_MS);
    const { package_hosts = [] } = await this.#healthy(grant.token);
    grant.packageHosts ??= package_hosts;
    this.ctx.storage.kv.put("grant", grant);
    const { Outbound } = this.ctx.exports as { Outbound: (options: { props: Grant }) => Fetcher };
    await container.interceptOutboundHttp(OUTBOUND_HOST, Outbound({ props: grant }));
    return grant;
  }

  /** `start` returns before the port is open, and the platform has no event for when it is. */
  async #healthy(token: string): Promise<{ package_hosts?: string[] }> {
    const deadline = Date.now() + START_DEADLINE_MS;
    for (let pause = 50; ; pause = Math.min(2 * pause, 500)) {
      try {
        return (await this.#call(token, "/health")) as { package_hosts?: string[] };
      } catch (error) {
        if (this.container.running && Date.now() > deadline) await this.container.destroy();
        if (!this.container.running) throw error;
      }
      await scheduler.wait(pause);
    }
  }

  #call(token: string, path: string, body?: unknown): Promise<unknown> {
    return callRunner({ url: "http://runner", token, via: this.container.getTcpPort(PORT) }, path, body);
  }
}

function environmentOf({ kind, token }: Grant): Record<string, string> {
  return {
    RUNNER_TOKEN: token,
    RUNNER_OUTBOUND: `http://${OUTBOUND_HOST}`,
    RUNNER_OWN_INSTANCE: "1",
    RUNNER_KEEPS_CACHE: kind === "baseline" ? "1" : "0",
  };
}

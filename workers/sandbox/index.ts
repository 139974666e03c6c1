import { WorkerEntrypoint } from "cloudflare:workers";
import type { RecordsEnv } from "#core/env.ts";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { gitAuthorization } from "#core/forge/git-authorization.ts";
import type { JobRequest, RunnerControl, RunnerDoor } from "#core/runner/client.ts";
import { JobStatus, type Role } from "#core/runner/job.ts";
import { OPERATIONS, type Operation } from "#core/runner/operations.ts";
import { loadRepo } from "#core/tenants/repos.ts";

interface Env extends RecordsEnv {
  RUNNER_URL: string;
  RUNNER_TOKEN: string;
}

async function callRunner(env: Env, path: string, body?: unknown): Promise<unknown> {
  const response = await fetch(new URL(path, env.RUNNER_URL), {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${env.RUNNER_TOKEN}`, "content-type": "application/json" },
    body: body ? JSON.stringify(body) : undefined,
  }).catch(() => undefined);
  if (response?.ok) return response.json();
  throw new AgentikasError(
    "runner-unavailable",
    `The runner did not answer (${response?.status ?? "no connection"}).`,
    {
      retry: true,
    },
  );
}

/** Which entry point a Worker is bound to decides what it can ask of the runner. */
abstract class Door extends WorkerEntrypoint<Env> implements RunnerDoor {
  protected abstract readonly roles: Role[];

  async submit(job: JobRequest): Promise<JobStatus> {
    try {
      const { role } = OPERATIONS[job.operation as Operation];
      if (!this.roles.includes(role)) throw new AgentikasError("forbidden", `This Worker may not ${job.operation}.`);
      const repo = await loadRepo(this.env, job.scope.tenant, job.scope.repo);
      const { url, trusted, allowed_hosts, registries } = repo;
      const access = { url, trusted, allowed_hosts, registries, authorization: await gitAuthorization(repo, role) };
      return JobStatus.parse(await callRunner(this.env, "/jobs", { ...job, access }));
    } catch (error) {
      return { status: "failed", failure: failureOf(error) };
    }
  }
}

export class Reader extends Door {
  protected readonly roles: Role[] = ["read"];
}

export class Executor extends Door {
  protected readonly roles: Role[] = ["read", "execute"];
}

export class Publisher extends Door {
  protected readonly roles: Role[] = ["publish"];
}

export default class Control extends WorkerEntrypoint<Env> implements RunnerControl {
  healthy(): Promise<boolean> {
    return callRunner(this.env, "/health").then(
      () => true,
      () => false,
    );
  }

  async cancel(scope: { tenant: string; task: string }): Promise<void> {
    await callRunner(this.env, "/cancel", scope);
  }

  async forget(scope: { tenant: string; repo?: string }): Promise<void> {
    await callRunner(this.env, "/forget", scope);
  }

  sweep(): Promise<unknown> {
    return callRunner(this.env, "/sweep", {});
  }
}

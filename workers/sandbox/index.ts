import { WorkerEntrypoint } from "cloudflare:workers";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { pacer } from "#core/pace.ts";
import type { JobRequest, RunnerControl, RunnerDoor } from "#core/runner/client.ts";
import type { JobStatus, Role } from "#core/runner/job.ts";
import { OPERATIONS, type Operation } from "#core/runner/operations.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import type { SandboxEnv } from "../../durable-objects/sandbox/env.ts";
import { runnersOf } from "./runners.ts";

export { Roster } from "../../durable-objects/sandbox/roster.ts";
export { Sandbox } from "../../durable-objects/sandbox/sandbox.ts";
export { Outbound } from "./outbound.ts";

/** Tasks that wait for one install or one proof would all go on at the same moment. */
const pace = pacer(25);

/** Which entry point a Worker is bound to decides what it can ask of the runner. */
abstract class Door extends WorkerEntrypoint<SandboxEnv> implements RunnerDoor {
  protected abstract readonly roles: Role[];

  async submit(job: JobRequest): Promise<JobStatus> {
    try {
      const { role } = OPERATIONS[job.operation as Operation];
      if (!this.roles.includes(role)) throw new AgentikasError("forbidden", `This Worker may not ${job.operation}.`);
      const repo = await loadRepo(this.env, job.scope.tenant, job.scope.repo);
      const status = await runnersOf(this.env).submit(job, repo, role);
      await pace(job.scope.task ?? job.scope.tenant);
      return status;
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

export default class Control extends WorkerEntrypoint<SandboxEnv> implements RunnerControl {
  healthy(): Promise<boolean> {
    return runnersOf(this.env).healthy();
  }

  cancel(scope: { tenant: string; task: string }): Promise<void> {
    return runnersOf(this.env).cancel(scope);
  }

  forget(scope: { tenant: string; repo?: string }): Promise<void> {
    return runnersOf(this.env).forget(scope);
  }

  sweep(): Promise<unknown> {
    return runnersOf(this.env).sweep();
  }
}

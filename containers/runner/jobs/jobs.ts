import { LRUCache } from "lru-cache";
import * as z from "zod";
import { AgentikasError, failureOf } from "#core/errors.ts";
import type { Job, JobStatus, Scope } from "#core/runner/job.ts";
import { type InputOf, OPERATIONS, type Operation } from "#core/runner/operations.ts";
import { handlerFor } from "../handlers.ts";
import { createJob } from "./job-context.ts";
import type { Repositories } from "./repositories.ts";

interface Running {
  scope: Scope;
  /** The cache that it works in. */
  dir: string;
  startedAt: number;
  controller: AbortController;
  ended: Promise<JobStatus>;
}

const MAX_WAIT_MS = 600_000;

const inScope = (scope: Scope, wanted: Partial<Scope>): boolean =>
  Object.entries(wanted).every(([key, value]) => value === undefined || scope[key as keyof Scope] === value);

/** The jobs that run, and for a while the results of those that ended, for a caller whose poll was cut. */
export class Jobs {
  readonly #repositories: Repositories;
  readonly #running = new Map<string, Running>();
  readonly #finished = new LRUCache<string, { scope: Scope; status: JobStatus }>({
    max: 1000,
    maxSize: 64 << 20,
    sizeCalculation: ({ status }) => JSON.stringify(status).length,
    ttl: 10 * 60_000,
  });

  constructor(repositories: Repositories) {
    this.#repositories = repositories;
  }

  get running(): Pick<Running, "dir" | "startedAt">[] {
    return [...this.#running.values()];
  }

  /** `hungUp` tells that the caller has gone, and so will not have seen the answer. */
  async submit(job: Job, hungUp?: AbortSignal): Promise<JobStatus> {
    const key = JSON.stringify([job.scope.tenant, job.scope.repo, job.operation, job.id]);
    const status = this.#finished.get(key)?.status ?? (await this.#wait(key, job));
    if (status.status === "failed" && !hungUp?.aborted) this.#finished.delete(key);
    return status;
  }

  /** Returns once they have wound down. */
  async cancel(
    wanted: Partial<Scope>,
    reason = new AgentikasError("canceled", "The job was cancelled."),
  ): Promise<number> {
    const jobs = [...this.#running.values()].filter(({ scope }) => inScope(scope, wanted));
    for (const { controller } of jobs) controller.abort(reason);
    await Promise.all(jobs.map(({ ended }) => ended));
    for (const [key, { scope }] of [...this.#finished]) if (inScope(scope, wanted)) this.#finished.delete(key);
    return jobs.length;
  }

  async #wait(key: string, job: Job): Promise<JobStatus> {
    const { ended } = this.#running.get(key) ?? this.#start(key, job);
    const late = Promise.withResolvers<JobStatus>();
    const timer = setTimeout(late.resolve, Math.min(job.wait_ms, MAX_WAIT_MS), { status: "running" });
    return Promise.race([ended, late.promise]).finally(() => clearTimeout(timer));
  }

  #start(key: string, { scope, access, operation, input }: Job): Running {
    const controller = new AbortController();
    const { signal } = controller;
    const repository = this.#repositories.open(scope, access);
    const startedAt = Date.now();
    const perform = async (): Promise<JobStatus> => {
      if (!Object.hasOwn(OPERATIONS, operation)) {
        throw new AgentikasError("job-invalid", `The runner has no operation "${operation}".`);
      }
      const name = operation as Operation;
      const parsed = OPERATIONS[name].input.safeParse(input);
      if (!parsed.success) throw new AgentikasError("job-invalid", z.prettifyError(parsed.error));
      const handler = await handlerFor(name);
      const output = await handler(parsed.data as InputOf<Operation>, createJob(repository, scope, access, signal));
      signal.throwIfAborted();
      return { status: "done", output, duration_ms: Date.now() - startedAt };
    };
    const ended = perform()
      .catch((error): JobStatus => ({ status: "failed", failure: failureOf(signal.reason ?? error) }))
      .then((status) => {
        // Stops whatever a failed handler left running beside it.
        if (status.status === "failed") controller.abort(AgentikasError.from(status.failure));
        this.#running.delete(key);
        this.#finished.set(key, { scope, status });
        return status;
      });
    const running = { scope, dir: repository.store.dir, startedAt, controller, ended };
    this.#running.set(key, running);
    return running;
  }
}

import { AgentikasError } from "../errors.ts";
import type { Job, JobStatus, Scope } from "./job.ts";
import { OPERATIONS, type Operation, type OutputOf, type RequestOf } from "./operations.ts";

export type JobRequest = Omit<Job, "access">;

/** A binding to one of the sandbox Worker's entry points. Each admits the operations of its own roles only. */
export interface RunnerDoor {
  submit(job: JobRequest): Promise<JobStatus>;
}

export interface RunnerControl {
  healthy(): Promise<boolean>;
  cancel(scope: { tenant: string; task: string }): Promise<void>;
  forget(scope: { tenant: string; repo?: string }): Promise<void>;
  sweep(): Promise<unknown>;
}

/** Well inside the 15 minutes for which an alarm or a pending call keeps a Durable Object alive. */
const WAIT_MS = 240_000;
const MAX_POLLS = 3;

/** One long poll of the job named `id`, which it starts if need be. Gives `undefined` while the job runs. */
export async function pollJob<Name extends Operation>(
  door: RunnerDoor,
  scope: Scope,
  operation: Name,
  input: RequestOf<Name>,
  id: string,
): Promise<OutputOf<Name> | undefined> {
  const job = await door.submit({ id, scope, operation, input, wait_ms: WAIT_MS });
  if (job.status === "failed") throw AgentikasError.from(job.failure);
  return job.status === "done" ? (OPERATIONS[operation].output.parse(job.output) as OutputOf<Name>) : undefined;
}

export async function runJob<Name extends Operation>(
  door: RunnerDoor,
  scope: Scope,
  operation: Name,
  input: RequestOf<Name>,
): Promise<OutputOf<Name>> {
  const id = crypto.randomUUID();
  for (let poll = 0; poll < MAX_POLLS; poll++) {
    const output = await pollJob(door, scope, operation, input, id);
    if (output) return output;
  }
  throw new AgentikasError("runner-timeout", `The runner is still busy with "${operation}".`, { retry: true });
}

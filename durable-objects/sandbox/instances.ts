import { shortHash } from "#core/hash.ts";
import type { JobRequest } from "#core/runner/client.ts";
import type { Scope } from "#core/runner/job.ts";
import { OPERATIONS, type Operation } from "#core/runner/operations.ts";

/**
 * `read` and `publish` run no repository code. `baseline` runs the base's alone, and is the only one to write
 * caches. `run` is the developer's. `prove` is new for each proof, so nothing that a patch did before can reach it.
 */
export type Kind = "read" | "baseline" | "run" | "prove" | "publish";

export interface Instance extends Scope {
  name: string;
  kind: Kind;
}

/** These kinds serve one job, and stop when it ends. */
export const isSingleUse = (kind: Kind): boolean => kind !== "read" && kind !== "run";

export function instanceFor({ id, scope, operation }: JobRequest): Instance {
  const { role } = OPERATIONS[operation as Operation];
  const kind = role !== "execute" ? role : operation === "baseline" || operation === "run" ? operation : "prove";
  const { tenant, repo } = scope;
  const task = kind === "read" ? undefined : scope.task;
  const name = `${tenant}/${kind}/${shortHash([repo, task, isSingleUse(kind) ? id : ""])}`;
  return { name, kind, tenant, repo, task };
}

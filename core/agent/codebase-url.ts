import type { Scope } from "../runner/job.ts";
import { objectKey } from "../storage/artifacts.ts";

/** A commit, and the key of a patch artifact on top of it. */
export interface Pin {
  commit: string;
  patch_key?: string;
}

export function codebaseUrl({ tenant, repo, task }: Scope, { commit, patch_key }: Pin): URL {
  const query = {
    tenant,
    repo,
    commit,
    ...(task && { task }),
    ...(patch_key && { patch: objectKey(tenant, patch_key) }),
  };
  return new URL(`https://codebase-mcp.internal/mcp?${new URLSearchParams(query)}`);
}

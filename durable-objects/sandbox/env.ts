import type { RecordsEnv } from "#core/env.ts";
import type { Roster } from "./roster.ts";
import type { Sandbox } from "./sandbox.ts";

export interface SandboxEnv extends RecordsEnv {
  ARTIFACTS: R2Bucket;
  SANDBOXES: DurableObjectNamespace<Sandbox>;
  ROSTERS: DurableObjectNamespace<Roster>;
  /** Set by the launcher. Without them, jobs go to containers. */
  RUNNER_URL?: string;
  RUNNER_TOKEN?: string;
}

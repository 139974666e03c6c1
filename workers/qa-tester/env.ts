import type { CodebaseEnv } from "#core/agent/codebase.ts";
import type { RunnerEnv } from "#core/agent/shared-tools.ts";
import type { RecordsEnv, StorageEnv } from "#core/env.ts";
import type { RunnerDoor } from "#core/runner/client.ts";

export interface Env extends StorageEnv, RecordsEnv, CodebaseEnv, RunnerEnv {
  /** No other Worker has this binding. */
  PUBLISHER: RunnerDoor;
}

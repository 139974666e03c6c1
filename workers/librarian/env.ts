import type { RunnerEnv } from "#core/agent/shared-tools.ts";
import type { StorageEnv } from "#core/env.ts";
import type { LibraryEnv } from "#core/library/records.ts";

export type Env = StorageEnv & LibraryEnv & RunnerEnv;

import type { RecordsEnv, StorageEnv } from "#core/env.ts";

export interface Env extends StorageEnv, RecordsEnv {
  EMAIL: SendEmail;
}

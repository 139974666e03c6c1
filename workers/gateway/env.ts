import type { RunnerDoor } from "#core/runner/client.ts";
import type { ObjectsEnv } from "../../durable-objects/task/env.ts";

export interface Env extends ObjectsEnv {
  AGENTIKAS_ADMIN_TOKEN: string;
  ASSETS: Fetcher;
  CODEBASE: Fetcher;
  READER: RunnerDoor;
  /** The bundled sample's repository, where the launcher has made one. */
  AGENTIKAS_SAMPLE_URL?: string;
}

import { defineAgent } from "#core/agent/define-agent.ts";
import type { StorageEnv } from "#core/env.ts";

export default defineAgent<StorageEnv>("librarian", {});

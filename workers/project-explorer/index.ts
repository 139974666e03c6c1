import { defineAgent } from "#core/agent/define-agent.ts";
import { answer, decide, explore } from "./answering.ts";
import { brief, type Env, leave, triage } from "./planning.ts";

export default defineAgent<Env>("project-explorer", { triage, brief, leave, answer, explore, decide });

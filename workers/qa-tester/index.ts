import { defineAgent } from "#core/agent/define-agent.ts";
import type { Env } from "./env.ts";
import { publish } from "./publish.ts";
import { review } from "./review.ts";
import { baseline, verify } from "./verify.ts";

export default defineAgent<Env>("qa-tester", { baseline, verify, review, publish });

import { defineAgent } from "#core/agent/define-agent.ts";
import { promptOf } from "#core/agent/prompt.ts";
import { handIn } from "#core/agent/shared-tools.ts";
import type { StorageEnv } from "#core/env.ts";
import { Research } from "#core/schemas/reports.ts";
import { tagged } from "#core/text.ts";

/** It can search the web, so it has no binding through which it could read source. */
export default defineAgent<StorageEnv>("investigator", {
  research: {
    maxTurns: 6,
    effort: "low",
    open: async ({ request, stack_summary }) => ({
      prompt: promptOf({ request, background: tagged("stack", stack_summary) }),
    }),
    tools: (_input, context) => [
      handIn(context, { name: "submit_research", description: "Hand in the research.", kind: "research" }, Research),
    ],
  },
});

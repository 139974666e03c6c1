// The real Task and Tenant objects, with agents that answer as each test tells them to.
import { serveAgent } from "#core/a2a/server.ts";
import { AGENTS, bindingName } from "#core/steps/contract.ts";
import { StepResult } from "#core/steps/turn.ts";
import { TaskObject as RealTaskObject } from "../../durable-objects/task/task-object.ts";

export { TenantObject } from "../../durable-objects/tenant/tenant-object.ts";

/** By tenant: a function from a step's request to its result. */
export const answers = new Map();

const agents = Object.fromEntries(
  AGENTS.map((agent) => {
    const app = serveAgent(agent, async (request) =>
      StepResult.parse(await answers.get(request.scope.tenant)(request)),
    );
    return [bindingName(agent), { fetch: (input, init) => app.fetch(new Request(input, init), {}) }];
  }),
);

export class TaskObject extends RealTaskObject {
  constructor(ctx, env) {
    super(ctx, { ...env, ...agents, ANTHROPIC_API_KEY: "never-sent", SANDBOX: { cancel: async () => {} } });
  }
}

export default {};

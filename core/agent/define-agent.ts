import type { Hono } from "hono";
import { serveAgent } from "../a2a/server.ts";
import type { StorageEnv } from "../env.ts";
import { AgentikasError, failureOf } from "../errors.ts";
import { log } from "../log.ts";
import type { AgentName } from "../steps/contract.ts";
import { STEPS, type StepInput, type StepName, type StepOutput } from "../steps/index.ts";
import { type Outcome, StepRequest, type StepResult } from "../steps/turn.ts";
import { contextOf, type StepContext } from "./context.ts";
import { type ModelSkill, runTurn } from "./turn.ts";

/** A step with no model. It gives `undefined` while a job that it waits for is still running. */
export type CodeStep<Name extends StepName, Env> = (
  input: StepInput<Name>,
  context: StepContext<Env>,
) => Promise<StepOutput<Name> | undefined>;

export type ModelStep<Name extends StepName, Env, Memo = object> = ModelSkill<
  StepInput<Name>,
  StepOutput<Name>,
  Env,
  Memo
>;

type Skills<Env> = { [Name in StepName]?: CodeStep<Name, Env> | ModelStep<Name, Env> };

async function perform<Env extends StorageEnv>(
  skills: Skills<Env>,
  request: StepRequest,
  context: StepContext<Env>,
): Promise<Outcome> {
  const name = request.skill as StepName;
  const skill = skills[name] as CodeStep<StepName, Env> | ModelStep<StepName, Env> | undefined;
  if (!skill) throw new AgentikasError("unknown-skill", `This agent has no skill "${name}".`);
  const input = STEPS[name].input.parse(request.input);
  if (typeof skill === "function") {
    const output = await skill(input, context);
    return output ? { kind: "done", output } : { kind: "continue" };
  }
  const { turn } = request;
  if (!turn) throw new AgentikasError("invalid-request", `"${name}" needs a model.`);
  return runTurn(name, skill, input, Object.assign(context, { turn, memo: turn.conversation.memo }));
}

/** An agent Worker: its skills behind an A2A endpoint and a card. */
export function defineAgent<Env extends StorageEnv>(agent: AgentName, skills: Skills<Env>): Hono<{ Bindings: Env }> {
  return serveAgent<Env>(agent, async (data, env): Promise<StepResult> => {
    const request = StepRequest.parse(data);
    const context = contextOf(env, request);
    const outcome = await perform(skills, request, context).catch((error: unknown): Outcome => {
      const failure = failureOf(error);
      const stack = failure.code === "internal" && error instanceof Error ? error.stack : undefined;
      log("step-failed", {
        tenant: request.scope.tenant,
        task: request.scope.task,
        step: request.step,
        code: failure.code,
        stack,
      });
      return { kind: "failed", failure };
    });
    return { ...context.report, outcome };
  });
}

import { sendStep } from "#core/a2a/client.ts";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { chooseModel, modeOf } from "#core/models/choose.ts";
import { estimateTokens, MAX_SEARCHES, outputTokensAfter, SEARCH_USD, worstCaseUsd } from "#core/models/cost.ts";
import { STEPS, type StepName } from "#core/steps/index.ts";
import { type ModelChoice, StepResult, type Turn } from "#core/steps/turn.ts";
import { capsOf, type Tenant } from "#core/tenants/settings.ts";
import { SUSPENDED } from "../tenant/budget.ts";
import { agentBinding, type ObjectsEnv } from "./env.ts";
import { seatOf } from "./machine/attempts.ts";
import { inputOf, remitOf, skillsOf, toolsOf } from "./machine/inputs.ts";
import { openSteps, stepById } from "./machine/plan.ts";
import type { Event, Step, Task } from "./machine/state.ts";

/** The most that an agent adds to its input for a first message: skills, tools, code and a diff. */
const OPENING_TOKENS = 60_000;

export interface Driver {
  env: ObjectsEnv;
  /** Ends what is in flight when the task is deleted, before it can store anything more. */
  erased: AbortSignal;
  task(): Task;
  tenant(): Promise<Tenant>;
  apply(event: Event): Task;
}

function modelFor(env: ObjectsEnv, tenant: Tenant, task: Task, step: Step): ModelChoice {
  const named = task.sample ? "mock" : modeOf(env, tenant, STEPS[step.skill as StepName].agent);
  return chooseModel(env, tenant, task.team, task.fallback && named === "live" ? "local" : named, seatOf(task, step));
}

function hasFallback(env: ObjectsEnv, tenant: Tenant, task: Task, step: Step): boolean {
  try {
    return (
      tenant.settings.fallback === "local" && Boolean(chooseModel(env, tenant, task.team, "local", seatOf(task, step)))
    );
  } catch {
    return false;
  }
}

function turnOf(task: Task, step: Step, model: ModelChoice, input: unknown): Turn {
  const conversation = step.talk as Turn["conversation"];
  const say = step.news.slice(step.heard, step.hearing);
  const tools = toolsOf(task, step);
  const promptTokens =
    estimateTokens([conversation.carry, say]) + (conversation.tokens || OPENING_TOKENS + estimateTokens(input));
  const searches = tools.includes("web_search") && model.mode === "live" ? MAX_SEARCHES * SEARCH_USD : 0;
  const allowance_usd = searches + worstCaseUsd(model.price, promptTokens, outputTokensAfter(conversation.strikes));
  return {
    conversation,
    repeat: step.tries > 1,
    model,
    allowance_usd,
    skills: skillsOf(task, step),
    remit: remitOf(task, step),
    tools,
    say,
  };
}

/** One turn of one step: saves that it has begun, reserves what it may spend, asks its agent, and applies the result. */
export async function perform(driver: Driver, id: string): Promise<void> {
  const { env } = driver;
  const tenant = await driver.tenant();
  let task = driver.task();
  const wanted = openSteps(task).find((step) => step.id === id);
  if (!wanted) return;
  const skill = wanted.skill as StepName;
  const { agent, uses } = STEPS[skill];
  const started = Date.now();
  let call = "";
  let model: ModelChoice | undefined;

  const send = async (): Promise<StepResult> => {
    model = uses === "model" ? modelFor(env, tenant, task, wanted) : undefined;
    task = driver.apply({ type: "begin", step: id, model: model && { id: model.model, seat: seatOf(task, wanted) } });
    const step = stepById(task, id) as Step;
    const input = inputOf(task, step, env.AGENTIKAS_PUBLIC_URL ?? "");
    const turn = model && turnOf(task, step, model, input);
    const scope = { tenant: task.tenant, repo: task.repo, task: task.id };
    const request = { skill, scope, step: `${id}.${step.run}`, input, turn };
    call = `${task.id} ${turn ? `${turn.conversation.id}.${turn.conversation.turns}` : `${request.step}.${task.seq}`}`;
    if (tenant.policy.suspended) throw new AgentikasError("cap-reached", SUSPENDED);
    const ask = (): Promise<StepResult> => sendStep(agentBinding(env, agent), agent, request, driver.erased);
    if (uses === "nothing") return ask();

    const budget = env.TENANTS.getByName(task.tenant);
    // A follow-up spends from the first task's budget.
    const account = task.origin.follows?.task_id ?? task.id;
    const grant = await budget.reserve({ call, account, uses, usd: turn?.allowance_usd ?? 0 }, capsOf(tenant));
    if (grant.refusal) throw AgentikasError.from(grant.refusal);
    if (turn) turn.allowance_usd = grant.usd;
    // The wait for the budget can be long, and the task may have been cancelled in it.
    if (!openSteps(driver.task()).some((open) => open.id === id && open.run === step.run)) {
      await budget.settle({ call, account, usd: 0, runner_ms: 0 });
      throw new AgentikasError("canceled", "The step is no longer wanted.");
    }
    const result = await ask();
    await budget.settle({
      call,
      account,
      usd: result.call?.usd ?? 0,
      runner_ms: uses === "runner" ? Date.now() - started : 0,
    });
    if (result.outcome.kind === "failed" && result.outcome.failure.code === "over-allowance") {
      throw new AgentikasError("cap-reached", `${result.outcome.failure.message} ${grant.limit}`);
    }
    return result;
  };

  const result = await send().catch((error: unknown) =>
    StepResult.parse({ outcome: { kind: "failed", failure: failureOf(error) } }),
  );
  // A task that waits at a cap gives up its jobs, and starts them again when it resumes.
  if (result.outcome.kind === "failed" && result.outcome.failure.code === "canceled")
    Object.assign(result.outcome.failure, { retry: true, retry_after_ms: 0 });
  const can_fall_back = model?.mode === "live" && hasFallback(env, tenant, task, wanted);
  const { member, run } = wanted;
  driver.apply({
    type: "stepped",
    step: { id, member, run },
    call,
    result,
    duration_ms: Date.now() - started,
    can_fall_back,
  });
}

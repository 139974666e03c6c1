import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import { LIMITS } from "#core/limits.ts";
import { chooseModel, modeOf } from "#core/models/choose.ts";
import { notRecorded, SAMPLE_REQUEST } from "#core/models/mock.ts";
import { isSettled, type TaskView } from "#core/schemas/task.ts";
import { Approval } from "#core/tenants/repo-settings.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import { taskObject } from "../../durable-objects/task/env.ts";
import type { NewTask } from "../../durable-objects/task/machine/state.ts";
import type { Env } from "./env.ts";
import { teamInForce } from "./team.ts";

// What every front (chat, webhooks, A2A, MCP) does with tasks.

export const Message = z
  .string()
  .trim()
  .min(1, "Say what you want.")
  .max(
    LIMITS.messageChars,
    `A message can have ${LIMITS.messageChars} characters. Point to files in the repository instead of pasting them.`,
  );

export interface Start extends Partial<Pick<NewTask, "origin" | "sample" | "triage" | "merge" | "errand">> {
  request: string;
  /** By default, the tenant's only repository. An errand needs none. */
  repo?: string;
  /** Over the repository's own. */
  base_branch?: string;
  /** The same key starts one task, however often and however concurrently it comes. */
  key?: string;
}

export const taskIdFor = (tenant: string, key: string): string => shortHash([tenant, key]);

export async function startTask(
  env: Env,
  tenant: Tenant,
  { repo: name, key, base_branch: onto, ...start }: Start,
): Promise<{ task_id: string; reply: string }> {
  const [repo, { team, skills }] = await Promise.all([
    start.errand && !name ? undefined : loadRepo(env, tenant.id, name),
    teamInForce(env, tenant.id),
  ]);
  const mode = start.sample ? "mock" : modeOf(env, tenant, "project-explorer");
  if (mode === "mock" && start.request !== SAMPLE_REQUEST && !start.errand) throw notRecorded();
  // Says now, not from inside a task, that a key or a server is missing.
  chooseModel(env, tenant, team, mode, team.start.small);
  const id = taskIdFor(tenant.id, key ?? crypto.randomUUID());
  const { approval = Approval.enum.risky, protected_paths = [], base_branch, max_attempts } = repo ?? {};
  const reply = `Working on it in ${repo?.name}.${mode === "mock" ? " Mock mode: the model's answers are recorded." : ""}`;
  const { request, refusal } = await taskObject(env, tenant.id, id).start(
    {
      origin: {},
      ...start,
      id,
      tenant: tenant.id,
      repo: repo?.name ?? "",
      team,
      skills,
      settings: { approval, protected_paths, base_branch: onto ?? base_branch, max_attempts },
    },
    tenant,
    reply,
  );
  if (refusal) throw AgentikasError.from(refusal);
  if (request !== start.request)
    throw new AgentikasError("conflict", "That Idempotency-Key was used for another message. Use a new one.");
  return { task_id: id, reply };
}

export function found<Value>(id: string, value: Value | undefined): Value {
  if (value === undefined) throw new AgentikasError("not-found", `There is no task "${id}".`);
  return value;
}

export const getTask = async (env: Env, tenant: string, id: string): Promise<TaskView> =>
  found(id, (await taskObject(env, tenant, id).view()) as TaskView | undefined);

export const sayToTask = async (env: Env, tenant: string, id: string, text: string, key?: string): Promise<string> =>
  found(id, await taskObject(env, tenant, id).say(text, key && shortHash(key)));

/** Throws `conflict` where it is too late. */
export async function cancelTask(env: Env, tenant: string, id: string): Promise<TaskView> {
  const reply = found(id, await taskObject(env, tenant, id).cancel());
  const task = await getTask(env, tenant, id);
  if (task.state !== "canceled") throw new AgentikasError("conflict", reply);
  return task;
}

/** The task once it has ended or waits for a person, or as it is after `waitMs`. */
export async function settledTask(env: Env, tenant: string, id: string, waitMs: number): Promise<TaskView> {
  const deadline = Date.now() + waitMs;
  let { seq, state } = await getTask(env, tenant, id);
  while (!isSettled(state) && Date.now() < deadline) {
    const page = found(id, await taskObject(env, tenant, id).events(seq, deadline - Date.now()));
    seq += page.events.length;
    state = page.state;
  }
  return getTask(env, tenant, id);
}

import type { RecordsEnv, StorageEnv } from "#core/env.ts";
import type { ModelEnv } from "#core/models/choose.ts";
import type { RunnerControl } from "#core/runner/client.ts";
import { type AgentName, bindingName } from "#core/steps/contract.ts";
import type { TenantObject } from "../tenant/tenant-object.ts";
import { patient } from "./patient.ts";
import type { TaskObject } from "./task-object.ts";

/** What the Task and Tenant objects use of the gateway, whose Worker they live in. Agents are bound by their names. */
export interface ObjectsEnv extends StorageEnv, RecordsEnv, ModelEnv {
  TASKS: DurableObjectNamespace<TaskObject>;
  TENANTS: DurableObjectNamespace<TenantObject>;
  SANDBOX: RunnerControl;
  AGENTIKAS_PUBLIC_URL?: string;
}

export const agentBinding = (env: ObjectsEnv, agent: AgentName): Fetcher =>
  (env as unknown as Record<string, Fetcher>)[bindingName(agent)] as Fetcher;

export const taskObject = (env: ObjectsEnv, tenant: string, id: string): DurableObjectStub<TaskObject> =>
  patient(() => env.TASKS.getByName(`${tenant}/${id}`));

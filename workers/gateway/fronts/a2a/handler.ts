import { AgentCard, type StreamResponse } from "@a2a-js/sdk";
import {
  A2AError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import type { A2ARequestHandler } from "@a2a-js/sdk/server";
import * as z from "zod";
import { failureOf } from "#core/errors.ts";
import { isFinal, isSettled, type TaskView } from "#core/schemas/task.ts";
import { shownFailure } from "../../failure.ts";
import { parse } from "../../route.ts";
import { cancelTask, getTask, settledTask } from "../../tasks.ts";
import type { FrontCall } from "../front.ts";
import { cardOf } from "./card.ts";
import { eventsAfter, HistoryLength, listTasks, wholeTask } from "./reading.ts";
import { deliver } from "./sending.ts";
import { artifactUpdates, statusUpdate } from "./shapes.ts";

/** After this a blocking send gives the task as it is. */
const BLOCK_MS = 60 * 60_000;

const Named = z.object({ id: z.string().min(1).max(200), historyLength: HistoryLength });

/** Our own code goes along as `metadata.code`, since A2A has none for most of what can be wrong. */
export function asA2AError(error: unknown, tenant: string): A2AError {
  if (error instanceof A2AError) return error;
  const { code, message, retry } = shownFailure(error, tenant);
  const Kind = code === "not-found" ? TaskNotFoundError : retry ? A2AError : RequestMalformedError;
  return new Kind({ message, metadata: { code } });
}

/** Updates until the task next ends or waits for a person. */
async function* updatesOf(call: FrontCall, task: TaskView): AsyncGenerator<StreamResponse> {
  let { state } = task;
  for await (const event of eventsAfter(call, task.id, task.seq)) {
    if (event.type === "state") state = event.state;
    // Clients stop at the first update that shows a task at rest, so only the event that says why may show it.
    else if (isSettled(state)) continue;
    if (isSettled(state)) yield* artifactUpdates(await getTask(call.env, call.tenant.id, task.id));
    yield* statusUpdate(task, state, event);
    if (isSettled(state)) return;
  }
}

/** Keeps nothing: every answer is read from the Task object, so any isolate can serve any request. */
export function handlerFor(call: FrontCall): A2ARequestHandler {
  const { env, tenant } = call;
  const answer = <Result>(work: () => Promise<Result>): Promise<Result> =>
    work().catch((error: unknown) => Promise.reject(asA2AError(error, tenant.id)));
  const noPush = (): Promise<never> => Promise.reject(new PushNotificationNotSupportedError());

  return {
    getAgentCard: async () => AgentCard.fromJSON(cardOf(call)),
    getAuthenticatedExtendedAgentCard: () => Promise.reject(new UnsupportedOperationError("There is only one card.")),

    sendMessage: (request) =>
      answer(async () => {
        const { returnImmediately, historyLength } = request.configuration ?? {};
        const task = await deliver(call, request);
        const shown = returnImmediately ? task : await settledTask(env, tenant.id, task.id, BLOCK_MS);
        return wholeTask(call, shown, historyLength);
      }),

    async *sendMessageStream(request) {
      const task = await deliver(call, request);
      yield { payload: { $case: "task", value: await wholeTask(call, task, request.configuration?.historyLength) } };
      if (!isSettled(task.state)) yield* updatesOf(call, task);
    },

    async *resubscribe(request) {
      const task = await getTask(env, tenant.id, parse(Named, request).id);
      if (isFinal(task.state)) throw new UnsupportedOperationError(`The task is ${task.state}. Use GetTask.`);
      yield { payload: { $case: "task", value: await wholeTask(call, task) } };
      yield* updatesOf(call, task);
    },

    getTask: (request) =>
      answer(async () => {
        const { id, historyLength } = parse(Named, request);
        return wholeTask(call, await getTask(env, tenant.id, id), historyLength);
      }),

    listTasks: (request) => answer(() => listTasks(call, request)),

    cancelTask: (request) =>
      answer(async () => {
        const task = await cancelTask(env, tenant.id, parse(Named, request).id).catch((error: unknown) => {
          const { code, message } = failureOf(error);
          throw code === "conflict" ? new TaskNotCancelableError(message) : error;
        });
        return wholeTask(call, task);
      }),

    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}

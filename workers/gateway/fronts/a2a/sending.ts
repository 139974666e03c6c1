import { Role, type SendMessageRequest } from "@a2a-js/sdk";
import {
  ContentTypeNotSupportedError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import * as z from "zod";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { isFinal, type TaskView } from "#core/schemas/task.ts";
import { parse } from "../../route.ts";
import { getTask, Message, sayToTask, startTask } from "../../tasks.ts";
import type { FrontCall } from "../front.ts";
import { HistoryLength, pastEvents } from "./reading.ts";
import { contextOf } from "./shapes.ts";

const Id = z.string().max(200);
const Metadata = z.object({ repo: z.string().optional() }).optional();

const Sending = z.object({
  message: z.object({
    messageId: Id.min(1, "Give each message an id."),
    role: z.literal(Role.ROLE_USER, "Send it as ROLE_USER."),
    taskId: Id,
    contextId: Id,
    metadata: Metadata,
  }),
  configuration: z.object({ historyLength: HistoryLength }).optional(),
  metadata: Metadata,
});

function textOf({ message }: SendMessageRequest): string {
  const texts = message?.parts.map(({ content }) => {
    if (content?.$case === "text") return content.value;
    throw new ContentTypeNotSupportedError('Send text parts only. A repository is named by "repo" in the metadata.');
  });
  return parse(Message, texts?.join("\n\n"));
}

async function continueTask(call: FrontCall, message: z.infer<typeof Sending>["message"], text: string): Promise<void> {
  const { env, tenant } = call;
  const task = await getTask(env, tenant.id, message.taskId);
  if (message.contextId && message.contextId !== contextOf(task))
    throw new RequestMalformedError("The task belongs to another context. Leave contextId out.");
  if (!isFinal(task.state)) return void (await sayToTask(env, tenant.id, task.id, text, `a2a ${message.messageId}`));
  // The answer that let a task finish may come again, from a client that lost the reply.
  const [, ...answers] = (await pastEvents(call, task)).flatMap((event) =>
    event.type === "message" && event.author === "person" ? [event.text] : [],
  );
  if (!answers.includes(text))
    throw new UnsupportedOperationError(`The task is ${task.state}. For more work, send a message without a taskId.`);
}

/** Starts a task with the message, or passes it to the task that it names. Gives that task as it is afterwards. */
export async function deliver(call: FrontCall, request: SendMessageRequest): Promise<TaskView> {
  const { env, tenant } = call;
  const { message, metadata } = parse(Sending, request);
  if (request.configuration?.taskPushNotificationConfig) throw new PushNotificationNotSupportedError();
  const text = textOf(request);
  if (message.taskId) {
    await continueTask(call, message, text);
    return getTask(env, tenant.id, message.taskId);
  }
  const { task_id } = await startTask(env, tenant, {
    request: text,
    repo: message.metadata?.repo ?? metadata?.repo,
    // Clients that count their messages start again in each context.
    key: `a2a ${JSON.stringify([message.contextId, message.messageId])}`,
    origin: { context_id: message.contextId || undefined },
  }).catch((error: unknown) => {
    if (failureOf(error).code !== "conflict") throw error;
    throw new AgentikasError("conflict", "That messageId was used for another message. Use a new one.");
  });
  return getTask(env, tenant.id, task_id);
}

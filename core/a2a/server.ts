import { AgentCard, Message } from "@a2a-js/sdk";
import {
  AgentEvent,
  type AgentExecutor,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from "@a2a-js/sdk/server";
import { Hono } from "hono";
import type { AgentName } from "../steps/contract.ts";
import type { StepResult } from "../steps/turn.ts";
import { cardOf } from "./card.ts";

/** Serves an agent's card and its A2A endpoint. Each message is answered by a message, so nothing is kept. */
export function serveAgent<Env extends object>(
  agent: AgentName,
  answer: (data: unknown, env: Env) => Promise<StepResult>,
): Hono<{ Bindings: Env }> {
  const card = cardOf(agent);
  const app = new Hono<{ Bindings: Env }>();
  app.get("/.well-known/agent-card.json", () => Response.json(AgentCard.toJSON(card)));
  app.post("/a2a", async (c) => {
    const executor: AgentExecutor = {
      async execute({ userMessage, contextId }, bus): Promise<void> {
        const data = await answer(userMessage.parts[0]?.content?.value, c.env);
        const reply = { messageId: crypto.randomUUID(), contextId, role: "ROLE_AGENT", parts: [{ data }] };
        bus.publish(AgentEvent.message(Message.fromJSON(reply)));
        bus.finished();
      },
      cancelTask: async () => undefined,
    };
    const transport = new JsonRpcTransportHandler(new DefaultRequestHandler(card, new InMemoryTaskStore(), executor));
    const context = new ServerCallContext({ requestedVersion: c.req.header("A2A-Version") });
    return Response.json(await transport.handle(await c.req.text(), context));
  });
  return app;
}

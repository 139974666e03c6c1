import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import type { AgentName } from "../steps/contract.ts";
import { type StepRequest, StepResult } from "../steps/turn.ts";
import { cardOf } from "./card.ts";

/** One A2A message to an agent Worker, and its reply. */
export async function sendStep(
  binding: Fetcher,
  agent: AgentName,
  request: StepRequest,
  signal?: AbortSignal,
): Promise<StepResult> {
  const transport = new JsonRpcTransportFactory({ fetchImpl: (input, init) => binding.fetch(input, init) });
  const client = await new ClientFactory({ transports: [transport] }).createFromAgentCard(cardOf(agent));
  const message = {
    messageId: crypto.randomUUID(),
    contextId: request.scope.task,
    role: "ROLE_USER",
    parts: [{ data: request }],
  };
  const reply = await client.sendMessage(SendMessageRequest.fromJSON({ message }), { signal });
  return StepResult.parse("parts" in reply ? reply.parts[0]?.content?.value : undefined);
}

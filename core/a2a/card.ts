import { AgentCard } from "@a2a-js/sdk";
import type { AgentName } from "../steps/contract.ts";
import { STEPS } from "../steps/index.ts";

/** An agent's card. Its host is only a label: a service binding decides where a request goes. */
export function cardOf(agent: AgentName): AgentCard {
  const skills = Object.entries(STEPS)
    .filter(([, step]) => step.agent === agent)
    .map(([id, { description }]) => ({ id, name: id, description, tags: [agent] }));
  return AgentCard.fromJSON({
    name: agent,
    description: skills.map(({ description }) => description).join(" "),
    version: "1",
    supportedInterfaces: [{ url: `https://${agent}.internal/a2a`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: false },
    defaultInputModes: ["application/json"],
    defaultOutputModes: ["application/json"],
    skills,
  });
}

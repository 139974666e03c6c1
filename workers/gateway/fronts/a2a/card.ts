import type { FrontCall } from "../front.ts";

export const A2A_VERSION = "1.0";

/** The tenant's agent card, as it goes over the wire. */
export function cardOf({ c, env, tenant }: FrontCall): object {
  const asked = new URL(c.req.url);
  const published = URL.parse(env.AGENTIKAS_PUBLIC_URL ?? "");
  // A client sends its key to this address, so it names the host that the client chose. A proxy may have ended TLS.
  const { origin } = published?.host === asked.host ? published : asked;
  return {
    name: `Agentikas (${tenant.id})`,
    description:
      "Turns a request into a pull request with proof, checked by code, that it does what was planned and broke " +
      'nothing. With several repositories, name one as "repo" in the metadata of the message.',
    version: "1.0.0",
    supportedInterfaces: [
      { url: `${origin}/t/${tenant.id}/a2a`, protocolBinding: "JSONRPC", protocolVersion: A2A_VERSION },
    ],
    capabilities: { streaming: true, pushNotifications: false, extendedAgentCard: false },
    securitySchemes: { key: { httpAuthSecurityScheme: { scheme: "Bearer", description: "A key of the tenant." } } },
    securityRequirements: [{ schemes: { key: { list: [] } } }],
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain", "application/json"],
    skills: [
      {
        id: "change",
        name: "Change a repository",
        description: "Plans, writes and proves a feature, fix, refactor or upgrade, and publishes it on a new branch.",
        tags: ["code", "tests", "pull-request"],
        examples: ["Add an option that limits how often a request is retried."],
      },
      {
        id: "answer",
        name: "Answer a question about a repository",
        description: "Answers from the code, and changes nothing.",
        tags: ["code", "question"],
        examples: ["Where are sessions ended?"],
      },
    ],
  };
}

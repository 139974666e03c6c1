import { type Route, route } from "../route.ts";
import { cardOf } from "./a2a/card.ts";
import { MCP_ROUTES } from "./mcp/routes.ts";
import { openApiOf } from "./openapi.ts";

export const FRONT_ROUTES: Route[] = [
  route({
    method: "GET",
    path: "/t/:tenant/.well-known/agent-card.json",
    access: "read",
    summary: "The orchestrator's A2A agent card",
    handle: async (call) => cardOf(call),
  }),
  route({
    method: "POST",
    path: "/t/:tenant/a2a",
    access: "read",
    summary: "The orchestrator by A2A 1.0 over JSON-RPC. Sending and cancelling need a write key",
    // The protocols' servers are set up on first use, so that they add nothing to a cold start.
    handle: async (call) => (await import("./a2a/serve.ts")).serveA2A(call),
  }),
  ...MCP_ROUTES,
  route({
    method: "GET",
    path: "/t/:tenant/openapi.json",
    access: "read",
    summary: "This interface as an OpenAPI document",
    // The list of all routes holds these, so it cannot be imported before them.
    handle: async () => openApiOf((await import("../routes/index.ts")).ROUTES),
  }),
];

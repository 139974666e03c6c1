import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { Commit } from "#core/runner/job.ts";
import { type Route, route } from "../../route.ts";
import type { FrontCall } from "../front.ts";
import { serveCodebase } from "./codebase.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** MCP has a server turn foreign web pages away. The request's own host is no measure, since DNS rebinding sets it. */
function refuseForeignPages({ c, env }: FrontCall): void {
  const origin = URL.parse(c.req.header("origin") ?? "");
  if (!origin?.protocol.startsWith("http")) return;
  if (![...LOOPBACK, URL.parse(env.AGENTIKAS_PUBLIC_URL ?? "")?.hostname].includes(origin.hostname))
    throw new AgentikasError("forbidden", `Pages of ${origin.origin} cannot use MCP here. Send no Origin header.`);
}

function mcpRoutes<Query extends z.ZodType>(
  { path, ...definition }: Pick<Route<z.ZodType, Query>, "path" | "summary" | "query">,
  serve: (call: Parameters<Route<z.ZodType, Query>["handle"]>[0]) => Promise<Response>,
): Route[] {
  const message = "This server is stateless and opens no stream of its own. Use POST.";
  return [
    route({
      method: "POST",
      path,
      access: "read",
      ...definition,
      async handle(call) {
        refuseForeignPages(call);
        const answer = await serve(call);
        const response = new Response(answer.body, answer);
        // The local proxy would otherwise compress, and so buffer, a stream.
        if (response.headers.get("content-type")?.includes("event-stream"))
          response.headers.set("content-encoding", "identity");
        return response;
      },
    }),
    route({
      method: "GET",
      path,
      access: "read",
      summary: "Always 405, which tells an MCP client that there is no stream to listen to",
      handle: async ({ c }) => c.json({ error: { code: "method-not-allowed", message } }, 405, { allow: "POST" }),
    }),
  ];
}

export const MCP_ROUTES: Route[] = [
  ...mcpRoutes(
    { path: "/t/:tenant/mcp", summary: "The orchestrator as an MCP server. Tools that change state need a write key" },
    async (call) => (await import("./orchestrator.ts")).serveOrchestrator(call),
  ),
  ...mcpRoutes(
    {
      path: "/t/:tenant/repos/:name/mcp",
      summary: "One repository's read-only Codebase MCP, at a full commit hash or the head of its base branch",
      query: z.object({ commit: Commit.optional() }),
    },
    (call) => serveCodebase(call, call.param("name"), call.query.commit),
  ),
];

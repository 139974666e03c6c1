import { createMcpHandler } from "@modelcontextprotocol/server";
import * as z from "zod";
import { LIMITS } from "#core/limits.ts";
import { type Env, Pin } from "./pin.ts";
import { codebaseServer } from "./server.ts";

const refusal = (status: number, code: string, message: string): Response =>
  Response.json({ error: { code, message } }, { status });

/** Reached only by service binding: whoever calls it has already decided which tenant may ask. */
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const url = new URL(request.url);
    if (url.pathname !== "/mcp") return refusal(404, "not-found", "The Codebase MCP is served at /mcp.");
    const pin = Pin.safeParse(Object.fromEntries(url.searchParams));
    if (!pin.success) {
      const remedy = "Use /mcp?tenant=&repo=&commit= with a full commit hash.";
      return refusal(400, "invalid-request", `${z.prettifyError(pin.error)}\n${remedy}`);
    }
    const handler = createMcpHandler(() => codebaseServer(env, pin.data), { maxRequestBodySize: LIMITS.bodyBytes });
    return handler.fetch(request);
  },
};

import type { Context, Hono } from "hono";
import { AgentikasError } from "#core/errors.ts";
import type { Env } from "../env.ts";

/** Only these get the console's page, so that a mistyped API path still gets a JSON 404. */
const PAGES = ["sign-in", "tasks", "chat", "artifacts", "library", "usage", "settings"];

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "font", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No string can become markup or code, whichever library tries.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
};

async function serve(c: Context<{ Bindings: Env }>, path: string, cacheControl: string): Promise<Response> {
  if (!c.env.ASSETS)
    throw new AgentikasError("not-found", "The console was not built. The output of `agentikas start` says why.");
  const asset = await c.env.ASSETS.fetch(new URL(path, c.req.url), { headers: c.req.raw.headers });
  if (!asset.ok && asset.status !== 304) return c.notFound();
  const response = new Response(asset.body, asset);
  for (const [name, value] of Object.entries({ ...HEADERS, "cache-control": cacheControl }))
    response.headers.set(name, value);
  return response;
}

export function serveConsole(app: Hono<{ Bindings: Env }>): void {
  // An asset's name holds the hash of its content.
  app.get("/assets/*", (c) => serve(c, new URL(c.req.url).pathname, "public, max-age=31536000, immutable"));
  for (const path of ["/", ...PAGES.map((page) => `/${page}/*`)]) app.get(path, (c) => serve(c, "/", "no-cache"));
}

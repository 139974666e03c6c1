import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { AgentikasError } from "#core/errors.ts";
import { authorise } from "./auth.ts";
import type { Env } from "./env.ts";
import { shownFailure } from "./failure.ts";
import { drainRefused } from "./operations/drain.ts";
import { throttle } from "./operations/throttle.ts";
import { maxBodyBytes, parse, readJson } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import { serveConsole } from "./session/serve-console.ts";

/** Any other failure that has a name is the request's own: 400, or 503 where it may pass. */
const STATUS: Record<string, number> = {
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "repo-unknown": 404,
  conflict: 409,
  "too-large": 413,
  "queue-full": 429,
  "rate-limited": 429,
  internal: 500,
};

export function errorResponse(error: unknown, tenant?: string): Response {
  const { code, message, retry, retry_after_ms } = shownFailure(error, tenant);
  const headers = new Headers(code === "unauthorized" ? { "www-authenticate": "Bearer" } : {});
  if (retry_after_ms) headers.set("retry-after", String(Math.ceil(retry_after_ms / 1000)));
  return Response.json({ error: { code, message } }, { status: STATUS[code] ?? (retry ? 503 : 400), headers });
}

export const app = new Hono<{ Bindings: Env }>();

for (const definition of ROUTES) {
  const maxSize = maxBodyBytes(definition);
  const limit = bodyLimit({
    maxSize,
    onError: () => errorResponse(new AgentikasError("too-large", `The body is over ${maxSize / 1024} KiB. Send less.`)),
  });
  app.on(definition.method, definition.path, drainRefused, limit, async (c) => {
    const caller = await authorise(c, definition.access);
    await throttle(c.env, caller, definition.access);
    const result = await definition.handle({
      ...caller,
      env: c.env,
      c,
      param: (name) => c.req.param(name) ?? "",
      query: definition.query && parse(definition.query, c.req.query()),
      body: definition.body && parse(definition.body, await readJson(c.req.raw)),
    });
    if (result instanceof Response) return result;
    // On this machine, compressing an answer takes longer than sending it.
    if (new URL(c.req.url).hostname === "127.0.0.1") c.header("content-encoding", "identity");
    return c.json(result);
  });
}

serveConsole(app);
app.notFound((c) => errorResponse(new AgentikasError("not-found", `There is no ${c.req.method} ${c.req.path}.`)));
app.onError((error, c) => errorResponse(error, c.req.param("tenant")));

import type { MiddlewareHandler } from "hono";
import { LIMITS } from "#core/limits.ts";

const MAX_BYTES = 4 * LIMITS.webhookBytes;

/** Reads and drops the rest of a refused body. A client that is still sending would see a reset, not the reason. */
export const drainRefused: MiddlewareHandler = async (c, next) => {
  await next();
  const { body } = c.req.raw;
  if (c.res.ok || !body || body.locked) return;
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) return;
  }
};

import type { Hono } from "hono";
import type { Env } from "../env.ts";

export function serveConsole(_app: Hono<{ Bindings: Env }>): void {}

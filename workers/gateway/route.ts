import type { Context } from "hono";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import type { Env } from "./env.ts";

/** `read` and `write` are roles of a key of the tenant in the path. The admin token has every role. */
export type Access = "public" | "read" | "write" | "admin";

export interface Caller {
  admin: boolean;
  /** The tenant in the path, where the route has one and is not public. */
  tenant: Tenant;
}

export interface Call<Body, Query> extends Caller {
  env: Env;
  c: Context<{ Bindings: Env }>;
  body: Body;
  query: Query;
  param(name: string): string;
}

export interface Route<Body extends z.ZodType = z.ZodType, Query extends z.ZodType = z.ZodType> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  access: Access;
  summary: string;
  body?: Body;
  query?: Query;
  /** For the OpenAPI document. */
  response?: z.ZodType;
  maxBodyBytes?: number;
  /** Gives a `Response`, or a value to send as JSON. */
  handle(call: Call<z.output<Body>, z.output<Query>>): Promise<object>;
}

/** Routes are data, so that access is checked in one place and tests and the OpenAPI document can walk them. */
export const route = <Body extends z.ZodType, Query extends z.ZodType>(definition: Route<Body, Query>): Route =>
  definition;

export const maxBodyBytes = (definition: Route): number => definition.maxBodyBytes ?? LIMITS.bodyBytes;

export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const reasons = error.issues.map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
  throw new AgentikasError("invalid-request", reasons.join("; "));
}

export async function readJson(request: Request): Promise<unknown> {
  const text = await request.text();
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new AgentikasError("invalid-json", `The body is not valid JSON: ${(error as Error).message}`);
  }
}

export const Page = z.object({
  cursor: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});

/** Pages rows that are sorted newest first by `created_at` and `id`, of which one more than `limit` were read. */
export function pageOf<Row extends { created_at: number; id: string }>(
  rows: Row[],
  limit: number,
): { rows: Row[]; cursor: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), cursor: last ? `${last.created_at}_${last.id}` : null };
}

export function positionOf(cursor: string | undefined): [createdAt: number, id: string] {
  if (!cursor) return [Number.MAX_SAFE_INTEGER, ""];
  const [, createdAt, id] = /^(\d+)_(.+)$/.exec(cursor) ?? [];
  if (!id) throw new AgentikasError("invalid-request", "cursor: Use the cursor of the page before.");
  return [Number(createdAt), id];
}

import * as z from "zod";
import { Failure } from "../errors.ts";
import { Patch } from "../schemas/patch.ts";

export const Role = z.enum(["read", "execute", "publish"]);
export type Role = z.infer<typeof Role>;

export const Commit = z.string().regex(/^[0-9a-f]{40,64}$/);

/** A tree: a commit, with a patch on top if there is one. */
export const At = z.object({ commit: Commit, patch: Patch.optional() });
export type At = z.infer<typeof At>;

export const operation = <Input extends z.ZodType, Output extends z.ZodType>(
  role: Role,
  input: Input,
  output: Output,
): { role: Role; input: Input; output: Output } => ({ role, input, output });

/** Whose job it is. `task` is absent for questions put to the Codebase MCP from outside. */
export const Scope = z.object({ tenant: z.string(), repo: z.string(), task: z.string().optional() });
export type Scope = z.infer<typeof Scope>;

/** How to reach a repository and its packages. The sandbox Worker adds this; agents never see it. */
export const Access = z.object({
  url: z.string(),
  /** The value of git's `Authorization` header. */
  authorization: z.string().optional(),
  /** Whether the admin registered the repository. If not, no address that it leads to may be private. */
  trusted: z.boolean().default(false),
  /** Hosts that an install may reach besides those in the package managers' own settings. */
  allowed_hosts: z.array(z.string()).default([]),
  registries: z.array(z.object({ url: z.string(), token: z.string() })).default([]),
});
export type Access = z.infer<typeof Access>;

/**
 * The body of the runner's `POST /jobs`. It starts the job unless one with this `id` is known, then waits up to
 * `wait_ms` for it. Sending the same body again is therefore both the poll and the recovery from a lost runner.
 */
export const Job = z.object({
  id: z.string(),
  scope: Scope,
  access: Access,
  operation: z.string(),
  input: z.unknown(),
  wait_ms: z.number(),
});
export type Job = z.infer<typeof Job>;

export const JobStatus = z.discriminatedUnion("status", [
  z.object({ status: z.literal("running") }),
  z.object({ status: z.literal("done"), output: z.unknown(), duration_ms: z.number() }),
  z.object({ status: z.literal("failed"), failure: Failure }),
]);
export type JobStatus = z.infer<typeof JobStatus>;

import * as z from "zod";
import { Mode } from "../steps/turn.ts";
import { TaskState } from "./task.ts";

/** `admin` comes from the admin token: it may register local paths and private addresses, in its own tenant only. */
export const Session = z.object({ tenant: z.string(), role: z.enum(["read", "write", "admin"]) });
export type Session = z.infer<typeof Session>;

export const Overview = z.object({
  counts: z.partialRecord(TaskState, z.number()),
  /** How a new task would reach a model, if it could. */
  mode: Mode.nullable(),
  /** Whether `POST /t/:tenant/sample` has a sample to run. */
  sample: z.boolean(),
});
export type Overview = z.infer<typeof Overview>;

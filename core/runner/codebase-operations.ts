import * as z from "zod";
import { At, operation } from "./job.ts";

/** Written for a model to read: short, and saying how to get the rest. */
const Text = z.object({ text: z.string() });

/** The read-only questions behind the Codebase MCP's tools. */
export const CODEBASE_OPERATIONS = {
  list_directory: operation("read", At.extend({ path: z.string().default("") }), Text),
  read_file: operation(
    "read",
    At.extend({ path: z.string(), start_line: z.number().optional(), end_line: z.number().optional() }),
    Text,
  ),
  search: operation("read", At.extend({ pattern: z.string(), glob: z.string().optional() }), Text),

  /** An agent's first message: the code and tests that `query` and `paths` call for, within `budget_tokens`. */
  context: operation(
    "read",
    At.extend({ query: z.string(), paths: z.array(z.string()).default([]), budget_tokens: z.number() }),
    Text.extend({ paths: z.array(z.string()) }),
  ),
};

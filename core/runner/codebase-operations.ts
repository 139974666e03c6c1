import * as z from "zod";
import { CODEBASE_TOOLS as TOOLS } from "./codebase-tools.ts";
import { At, operation } from "./job.ts";

/** Written for a model to read: short, and saying how to get the rest. */
const Text = z.object({ text: z.string() });

const question = <Shape extends z.ZodRawShape>(tool: { input: z.ZodObject<Shape> }) =>
  operation("read", At.extend(tool.input.shape), Text);

/** The read-only questions behind the Codebase MCP's tools. */
export const CODEBASE_OPERATIONS = {
  list_directory: question(TOOLS.list_directory),
  read_file: question(TOOLS.read_file),
  search: question(TOOLS.search),
  outline: question(TOOLS.outline),
  find_symbol: question(TOOLS.find_symbol),
  read_symbol: question(TOOLS.read_symbol),
  references: question(TOOLS.references),
  importers: question(TOOLS.importers),
  impact: question(TOOLS.impact),
  tests_for: question(TOOLS.tests_for),

  /** An agent's first message: the code and tests that `query` and `paths` call for, within `budget_tokens`. */
  context: operation("read", At.extend(TOOLS.context.input.shape), Text.extend({ paths: z.array(z.string()) })),
};

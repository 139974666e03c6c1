import * as z from "zod";

const path = z.string();
const file = z.object({ path });
const symbol = z.object({ name: z.string(), path: path.optional() });

/** The Codebase MCP's tools. A model pays for every word here on every call. */
export const CODEBASE_TOOLS = {
  list_directory: { description: "List a folder.", input: z.object({ path: path.optional() }) },
  read_file: {
    description: "Read a file, or some of its lines.",
    input: z.object({ path, start_line: z.number().optional(), end_line: z.number().optional() }),
  },
  search: {
    description: "Search file contents by regex.",
    input: z.object({ pattern: z.string(), glob: z.string().optional() }),
  },
  get_repo_info: { description: "The stack, layout and checks.", input: z.object({}) },
  outline: { description: "A file's symbols and their lines.", input: file },
  find_symbol: { description: "Where a name is defined.", input: z.object({ name: z.string() }) },
  read_symbol: { description: "Read one function, class or type.", input: symbol },
  references: { description: "The lines that use a symbol.", input: symbol },
  importers: { description: "The files that import a file.", input: file },
  impact: { description: "Who uses a symbol or file, and what would break.", input: symbol.partial() },
  tests_for: { description: "The tests that reach a file.", input: file },
  context: {
    description: "The code, tests and docs that a request calls for.",
    input: z.object({ query: z.string(), paths: z.array(path).optional(), budget_tokens: z.number().optional() }),
  },
};

export type CodebaseTool = keyof typeof CODEBASE_TOOLS;

import * as z from "zod";

const path = z.string();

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
  context: {
    description: "The code, tests and docs that a request calls for.",
    input: z.object({ query: z.string(), paths: z.array(path).optional(), budget_tokens: z.number().optional() }),
  },
};

export type CodebaseTool = keyof typeof CODEBASE_TOOLS;

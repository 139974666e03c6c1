import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { failureOf } from "#core/errors.ts";
import { runJob } from "#core/runner/client.ts";
import { CODEBASE_TOOLS, type CodebaseTool } from "#core/runner/codebase-tools.ts";
import type { RepoFacts } from "#core/schemas/facts.ts";
import { type Env, type Pin, pinnedTree } from "./pin.ts";

const READ_ONLY = { readOnlyHint: true, idempotentHint: true, openWorldHint: false };

const said = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

function describe(facts: RepoFacts): string {
  const checks = facts.checks.map(({ name, command }) => `Check ${name}: ${command}`);
  const obstacles = facts.obstacles.map(({ message }) => `Obstacle: ${message}`);
  const heading = `Commit ${facts.commit}, ${facts.file_count} files. ${facts.stack_summary}`;
  return [heading, ...checks, ...obstacles, facts.project_map, facts.guidance].filter(Boolean).join("\n");
}

async function answer(env: Env, pin: Pin, tool: CodebaseTool, question: object): Promise<CallToolResult> {
  const scope = { tenant: pin.tenant, repo: pin.repo, task: pin.task };
  if (tool === "get_repo_info") return said(describe(await runJob(env.READER, scope, "facts", { commit: pin.commit })));
  const { text, ...data } = await runJob(env.READER, scope, tool, { ...question, ...(await pinnedTree(env, pin)) });
  return "paths" in data ? { ...said(text), structuredContent: data } : said(text);
}

export function codebaseServer(env: Env, pin: Pin): McpServer {
  const server = new McpServer(
    { name: "agentikas-codebase", version: "1.0.0" },
    { capabilities: { tools: { listChanged: false } } },
  );
  for (const tool of Object.keys(CODEBASE_TOOLS) as CodebaseTool[]) {
    const { description, input } = CODEBASE_TOOLS[tool];
    server.registerTool(tool, { description, inputSchema: input, annotations: READ_ONLY }, (question: object) =>
      answer(env, pin, tool, question).catch((error: unknown) => {
        const failure = failureOf(error);
        return { ...said(failure.message), isError: true, _meta: { "agentikas/failure": failure } };
      }),
    );
  }
  return server;
}

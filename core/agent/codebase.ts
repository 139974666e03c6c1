import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AgentikasError, Failure } from "../errors.ts";
import { CODEBASE_TOOLS, type CodebaseTool } from "../runner/codebase-tools.ts";
import type { Scope } from "../runner/job.ts";
import { codebaseUrl, type Pin } from "./codebase-url.ts";
import type { TurnContext } from "./context.ts";
import { type Tool, tool } from "./tool.ts";

export interface CodebaseEnv {
  CODEBASE: Fetcher;
}

/** The server is ours and stateless, so a call needs no handshake first. */
const KNOWN_SERVER = {
  kind: "modern" as const,
  discover: { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
};

export async function askCodebase(
  { env, scope }: { env: CodebaseEnv; scope: Scope },
  pin: Pin,
  name: CodebaseTool,
  question: Record<string, unknown>,
): Promise<{ text: string; paths: string[] }> {
  const client = new Client({ name: "agentikas", version: "1" });
  const fetch = (url: string | URL, init?: RequestInit): Promise<Response> => env.CODEBASE.fetch(url, init);
  await client.connect(new StreamableHTTPClientTransport(codebaseUrl(scope, pin), { fetch }), { prior: KNOWN_SERVER });
  try {
    // A first question may wait for a clone and an index.
    const result = await client.callTool({ name, arguments: question }, { timeout: 720_000 });
    const text = result.content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
    if (!result.isError) return { text, paths: (result.structuredContent as { paths?: string[] })?.paths ?? [] };
    const { data: failure } = Failure.safeParse(result._meta?.["agentikas/failure"]);
    throw failure ? AgentikasError.from(failure) : new AgentikasError("bad-question", text);
  } finally {
    await client.close();
  }
}

/** The code that a first message shows, so that the model need not fetch it turn by turn. */
export async function codeFor(
  context: TurnContext<CodebaseEnv>,
  pin: Pin,
  question: { query: string; paths?: string[]; budget_tokens: number },
): Promise<{ text: string; paths: string[] }> {
  const budget_tokens = Math.min(question.budget_tokens, Math.floor(context.turn.model.context_tokens / 5));
  const code = await askCodebase(context, pin, "context", { ...question, budget_tokens });
  context.report.actions.push({ tool: "context", target: code.paths.join(", ") });
  return code;
}

/** Those of the Codebase MCP's tools that the member has. */
export const codebaseTools = (context: TurnContext<CodebaseEnv>, pin: () => Pin): Tool[] =>
  (Object.keys(CODEBASE_TOOLS) as CodebaseTool[])
    .filter((name) => context.turn.tools.includes(name))
    .map((name) => {
      const { description, input } = CODEBASE_TOOLS[name];
      return tool(name, description, input, (question) => askCodebase(context, pin(), name, question));
    });

import type { Tool as ToolDefinition } from "@anthropic-ai/sdk/resources/messages";
import * as z from "zod";
import { failureOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Block } from "../models/provider.ts";
import type { Report } from "../steps/turn.ts";
import { clip } from "../text.ts";

export interface ToolResult<Output> {
  text: string;
  error?: boolean;
  /** For the audit trail: files that the call changed, where its input or its error does not tell. */
  wrote?: string[];
  /** Ends the step with this output. */
  done?: Output;
}

export interface Tool<Output = never> {
  name: string;
  description: string;
  input: z.ZodType;
  run(input: never): Promise<ToolResult<Output>> | ToolResult<Output>;
}

export const tool = <Input extends z.ZodType, Output = never>(
  name: string,
  description: string,
  input: Input,
  run: (input: z.output<Input>) => Promise<ToolResult<Output>> | ToolResult<Output>,
): Tool<Output> => ({ name, description, input, run });

export const refused = (text: string): ToolResult<never> => ({ text, error: true });

/** Leaves out what costs tokens and tells a model nothing: defaults, and that an optional field may be null. */
function lean(key: string, value: unknown): unknown {
  if (key === "$schema" || key === "default") return undefined;
  const { anyOf, type, ...rest } = (value ?? {}) as { anyOf?: { type?: string }[]; type?: unknown };
  if (anyOf?.[1]?.type === "null") return { ...anyOf[0], ...rest };
  return Array.isArray(type) && type[1] === "null" ? { type: type[0], ...rest } : value;
}

export const definitionOf = ({ name, description, input }: Tool<unknown>): ToolDefinition => ({
  name,
  description,
  input_schema: JSON.parse(JSON.stringify(z.toJSONSchema(input, { io: "input" }), lean)),
});

async function runOne<Output>(tools: Tool<Output>[], name: string, input: unknown): Promise<ToolResult<Output>> {
  const found = tools.find((candidate) => candidate.name === name);
  if (!found)
    return refused(`There is no tool "${name}" now. Use one of: ${tools.map((known) => known.name).join(", ")}.`);
  const parsed = found.input.safeParse(input);
  if (!parsed.success) return refused(`Invalid input for ${name}:\n${z.prettifyError(parsed.error)}`);
  try {
    return await found.run(parsed.data as never);
  } catch (error) {
    // An outage is not the model's to mend: the turn is repeated from its stored reply.
    const { retry, message } = failureOf(error);
    if (retry) throw error;
    return refused(message);
  }
}

/** The files or words that a call was about, for the audit trail. */
function targetOf(input: unknown): string {
  const { edits, path, name, pattern, command } = (input ?? {}) as Record<string, unknown>;
  const paths = Array.isArray(edits) ? [...new Set(edits.map((edit) => edit?.path))].join(", ") : undefined;
  return clip(String(paths ?? path ?? name ?? pattern ?? command ?? ""), 2000);
}

const TURN_RESULT_CHARS = 80_000;

/** Runs a reply's calls in order and answers every one. `problem` is why a hand-in was refused, if one was. */
export async function runTools<Output>(
  tools: Tool<Output>[],
  reply: Block[],
  report: Report,
): Promise<{ results: Block[]; done?: Output; problem?: string }> {
  const results: Block[] = [];
  let done: Output | undefined;
  let problem: string | undefined;
  let room = TURN_RESULT_CHARS;
  for (const { id, name, input } of reply.filter((block) => block.type === "tool_use")) {
    const submits = name.startsWith("submit_");
    let result: ToolResult<Output>;
    if (done !== undefined) result = refused("Not run: the work was already handed in.");
    else if (results.length >= LIMITS.toolCallsPerTurn || (room <= 0 && !submits))
      result = refused("Not run: too much for one reply. Call it again.");
    else {
      result = await runOne(tools, name, input);
      const effect = result.wrote?.length ? ` (wrote ${result.wrote.join(", ")})` : result.error ? " (refused)" : "";
      report.actions.push({ tool: name, target: targetOf(input) + clip(effect, 2000) });
    }
    const content = clip(result.text, LIMITS.toolResultChars) || "(empty)";
    room -= content.length;
    done ??= result.done;
    if (result.error && (submits || !tools.some((known) => known.name === name))) problem ??= content;
    results.push({ type: "tool_result", tool_use_id: id, content, ...(result.error && { is_error: true }) });
  }
  return { results, done, problem: done === undefined ? problem : undefined };
}

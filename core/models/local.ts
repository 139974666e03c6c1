import OpenAI from "openai";
import type { ChatCompletionMessageParam } from "openai/resources/chat/completions";
import { AgentikasError } from "../errors.ts";
import { estimateTokens, NO_TOKENS } from "./cost.ts";
import { type ApiFailure, modelError } from "./failures.ts";
import type { Block, Message, Provider } from "./provider.ts";

export const textOf = (blocks: Block[]): string =>
  blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");

function translate({ role, content }: Message): ChatCompletionMessageParam[] {
  const text = textOf(content);
  if (role === "user") {
    const results = content
      .filter((block) => block.type === "tool_result")
      .map((result) => ({ role: "tool" as const, tool_call_id: result.tool_use_id, content: String(result.content) }));
    return text ? [...results, { role, content: text }] : results;
  }
  const tool_calls = content
    .filter((block) => block.type === "tool_use")
    .map(({ id, name, input }) => ({
      id,
      type: "function" as const,
      function: { name, arguments: JSON.stringify(input) },
    }));
  return [{ role, content: text, ...(tool_calls.length && { tool_calls }) }];
}

/** Arguments that are not JSON fail the tool's schema, which tells the model so. */
function argumentsOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
}

/** Ollama, llama.cpp and vLLM all serve under /v1, which people often leave out. */
export const localBaseUrl = (url: string): string => (new URL(url).pathname === "/" ? new URL("/v1", url).href : url);

export const local: Provider = async (choice, { preamble, messages, maxTokens }) => {
  const client = new OpenAI({
    baseURL: localBaseUrl(choice.url ?? ""),
    apiKey: choice.api_key ?? "none",
    maxRetries: 0,
  });
  const request = {
    model: choice.model,
    max_tokens: maxTokens,
    messages: [{ role: "system" as const, content: preamble.system }, ...messages.flatMap(translate)],
    tools: preamble.tools.map(({ name, description, input_schema }) => ({
      type: "function" as const,
      function: { name, description, parameters: { ...input_schema } },
    })),
    stream_options: { include_usage: true },
  };
  const { choices, usage } = await client.chat.completions
    .stream(request)
    .finalChatCompletion()
    .catch((error: ApiFailure) => {
      throw modelError(choice, error);
    });
  const read = usage?.prompt_tokens ?? 0;
  // Ollama drops the oldest messages without a word. No tokenizer comes near 7.5 bytes a token.
  if (read >= 2048 && read * 3 < estimateTokens(request)) {
    throw new AgentikasError(
      "model-truncated",
      `The local model server read only ${read} tokens of the prompt. Raise its context size (OLLAMA_CONTEXT_LENGTH) to LOCAL_LLM_CONTEXT, ${choice.context_tokens}.`,
    );
  }
  const { message, finish_reason } = choices[0] ?? {};
  const calls = (message?.tool_calls ?? [])
    .filter((call) => call.type === "function")
    .map(
      (call): Block => ({
        type: "tool_use",
        id: call.id,
        name: call.function.name,
        input: argumentsOf(call.function.arguments),
      }),
    );
  return {
    content: message?.content?.trim() ? [{ type: "text", text: message.content }, ...calls] : calls,
    stop_reason:
      finish_reason === "length" ? "max_tokens" : finish_reason === "content_filter" ? "refusal" : "end_turn",
    tokens: { ...NO_TOKENS, input_tokens: read, output_tokens: usage?.completion_tokens ?? 0 },
    searches: 0,
  };
};

import Anthropic from "@anthropic-ai/sdk";
import { MAX_SEARCHES } from "./cost.ts";
import { type ApiFailure, modelError } from "./failures.ts";
import type { Block, Provider } from "./provider.ts";

const WEB_SEARCH: Anthropic.WebSearchTool20260318 = {
  type: "web_search_20260318",
  name: "web_search",
  max_uses: MAX_SEARCHES,
  allowed_callers: ["direct"],
};

/** Models from before `effort` refuse it. */
const takesEffort = (model: string): boolean => !/-4-[0-5]\b/.test(model);

/** Sends no sampling parameter, forced tool or thinking budget: current models refuse them all. */
export const live: Provider = async (choice, { preamble, messages, maxTokens, cache }) => {
  // The Task object retries, by alarm; three tries in here could outlast one.
  const client = new Anthropic({ apiKey: choice.api_key, baseURL: choice.url ?? null, maxRetries: 0 });
  const { content, stop_reason, stop_details, usage } = await client.messages
    .stream({
      model: choice.model,
      max_tokens: maxTokens,
      system: preamble.system,
      tools: preamble.web_search ? [...preamble.tools, WEB_SEARCH] : preamble.tools,
      messages,
      ...(takesEffort(choice.model) && { output_config: { effort: preamble.effort } }),
      ...(cache && { cache_control: { type: "ephemeral" } }),
    })
    .finalMessage()
    .catch((error: ApiFailure) => {
      throw modelError(choice, error);
    });
  return {
    content: content as Block[],
    stop_reason: stop_reason ?? "end_turn",
    refusal_category: stop_details?.category ?? undefined,
    tokens: {
      input_tokens: usage.input_tokens,
      cache_write_tokens: usage.cache_creation_input_tokens ?? 0,
      cache_read_tokens: usage.cache_read_input_tokens ?? 0,
      output_tokens: usage.output_tokens,
    },
    searches: usage.server_tool_use?.web_search_requests ?? 0,
  };
};

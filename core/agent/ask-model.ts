import { AgentikasError } from "../errors.ts";
import { estimateTokens, MAX_SEARCHES, outputTokensAfter, SEARCH_USD, worstCaseUsd } from "../models/cost.ts";
import { live } from "../models/live.ts";
import { local } from "../models/local.ts";
import { mock } from "../models/mock.ts";
import type { ModelRequest, Reply } from "../models/provider.ts";
import type { Turn } from "../steps/turn.ts";
import { dollars } from "../text.ts";

const PROVIDERS = { live, local, mock };
const MIN_OUTPUT_TOKENS = 1000;

/** Sends the request only if it fits the model's context and, at its worst, the money reserved for it. */
export function askModel(
  { model, allowance_usd, conversation }: Turn,
  request: Omit<ModelRequest, "maxTokens">,
): Promise<Reply> {
  const promptTokens = estimateTokens([request.preamble, request.messages]);
  let maxTokens = Math.min(outputTokensAfter(conversation.strikes), model.context_tokens - promptTokens);
  if (maxTokens < MIN_OUTPUT_TOKENS) {
    const remedy =
      model.mode === "local"
        ? "Give the server a larger context and set LOCAL_LLM_CONTEXT to it."
        : "Split the request.";
    throw new AgentikasError(
      "context-full",
      `The prompt (about ${promptTokens} tokens) and a reply do not fit the model's context of ${model.context_tokens}, so it was not sent. ${remedy}`,
    );
  }
  const searches = request.preamble.web_search && model.mode === "live" ? MAX_SEARCHES * SEARCH_USD : 0;
  const worstUsd = (outputTokens: number): number => searches + worstCaseUsd(model.price, promptTokens, outputTokens);
  while (maxTokens >= 2 * MIN_OUTPUT_TOKENS && worstUsd(maxTokens) > allowance_usd)
    maxTokens = Math.floor(maxTokens / 2);
  if (worstUsd(maxTokens) > allowance_usd) {
    throw new AgentikasError("over-allowance", `The next model call could cost ${dollars(worstUsd(maxTokens))}.`);
  }
  return PROVIDERS[model.mode](model, { ...request, maxTokens });
}

import type { Usage } from "../steps/turn.ts";
import type { Price } from "../team/schema.ts";

export const MAX_SEARCHES = 3;
export const SEARCH_USD = 0.01;
export const OUTPUT_TOKENS = 16_000;

export const NO_TOKENS = { input_tokens: 0, cache_write_tokens: 0, cache_read_tokens: 0, output_tokens: 0 };
export const FREE: Price = { input: 0, cache_write: 0, cache_read: 0, output: 0 };

/** Errs high: it guards context windows and budgets. */
export const estimateTokens = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 2.5);

export function costUsd(price: Price, tokens: Omit<Usage, "usd">): number {
  const prompt = tokens.input_tokens + tokens.cache_write_tokens + tokens.cache_read_tokens;
  const perMillion =
    tokens.input_tokens * price.input +
    tokens.cache_write_tokens * price.cache_write +
    tokens.cache_read_tokens * price.cache_read +
    tokens.output_tokens * price.output;
  return (perMillion / 1e6) * (price.long && prompt > price.long.over ? price.long.times : 1);
}

/** The most that a call can cost: a cold cache, and a reply that runs to its limit. */
export const worstCaseUsd = (price: Price, promptTokens: number, outputTokens: number): number =>
  costUsd(price, { ...NO_TOKENS, cache_write_tokens: promptTokens, output_tokens: outputTokens });

/** Each reply that was cut off or unusable doubles the room for the next. */
export const outputTokensAfter = (strikes: number): number => OUTPUT_TOKENS * 2 ** strikes;

export function priceOf(prices: Record<string, Price>, model: string): Price {
  const [prefix = "default"] = Object.keys(prices)
    .filter((key) => model.startsWith(key))
    .sort((a, b) => b.length - a.length);
  return prices[prefix] as Price;
}

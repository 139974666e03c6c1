import { estimateTokens } from "../models/cost.ts";

/** As many of `texts` as fit, in order. */
export function withinBudget(texts: string[], tokens: number): string[] {
  let room = tokens;
  return texts.filter((text) => {
    const cost = estimateTokens(text);
    if (cost > room) return false;
    room -= cost;
    return true;
  });
}

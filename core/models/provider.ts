import type { ContentBlockParam, StopReason, Tool } from "@anthropic-ai/sdk/resources/messages";
import type { ModelChoice, Usage } from "../steps/turn.ts";

/** Conversations are kept in Anthropic's blocks, which must be replayed untouched; other providers translate. */
export type Block = ContentBlockParam;

export interface Message {
  role: "user" | "assistant";
  content: Block[];
}

/** What is fixed when a conversation opens, because each thinking block is signed against it. */
export interface Preamble {
  system: string;
  tools: Tool[];
  web_search: boolean;
  effort: "low" | "medium";
}

export interface ModelRequest {
  /** The step that asks, and its turn: where a recording is read. */
  position: { skill: string; turn: number };
  preamble: Preamble;
  messages: Message[];
  maxTokens: number;
  /** Writing to the cache costs a quarter more, so only conversations that are likely to go on ask for it. */
  cache: boolean;
}

export interface Reply {
  content: Block[];
  stop_reason: StopReason;
  refusal_category?: string;
  tokens: Omit<Usage, "usd">;
  searches: number;
}

export type Provider = (choice: ModelChoice, request: ModelRequest) => Promise<Reply>;

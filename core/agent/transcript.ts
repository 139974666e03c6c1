import type { StorageEnv } from "../env.ts";
import type { Block, Message, Preamble, Reply } from "../models/provider.ts";
import type { SkillRef } from "../steps/turn.ts";
import { findArtifact, getArtifact, taskKey } from "../storage/artifacts.ts";
import type { TurnContext } from "./context.ts";

/** One turn, stored once and never changed. A conversation is its segments in order. */
export interface Segment {
  /** In the first segment only. */
  opening?: { preamble: Preamble; skills: SkillRef[]; memo: object };
  sent: Block[];
  reply: Reply;
}

export const segmentKey = ({ scope, turn }: TurnContext<unknown>, index: number): string =>
  taskKey(scope.task ?? "", "transcript", `${turn.conversation.id}.${index}.json`);

/** The turns so far and, when this one is a repeat, what it had already got. */
export async function loadTranscript(
  context: TurnContext<StorageEnv>,
): Promise<{ past: Segment[]; current?: Segment }> {
  const { env, scope, turn } = context;
  const { turns } = turn.conversation;
  const [current, ...past] = await Promise.all([
    turn.repeat ? findArtifact<Segment>(env, scope.tenant, segmentKey(context, turns)) : undefined,
    ...Array.from({ length: turns }, (_, index) => getArtifact<Segment>(env, scope.tenant, segmentKey(context, index))),
  ]);
  return { past, current };
}

/** A reply that was cut short or thrown away is paid for, but never run and never replayed. */
export const isWhole = ({ stop_reason, content }: Reply): boolean =>
  content.length > 0 && ["end_turn", "stop_sequence", "tool_use", "pause_turn"].includes(stop_reason);

export function messagesOf(past: Segment[], sent: Block[]): Message[] {
  const messages: Message[] = [];
  const append = (role: Message["role"], content: Block[]): void => {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length) messages.push({ role, content: [...content] });
  };
  for (const segment of past) {
    append("user", segment.sent);
    if (isWhole(segment.reply)) append("assistant", segment.reply.content);
  }
  append("user", sent);
  return messages;
}

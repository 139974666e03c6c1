import recording from "../../sample/recording.json" with { type: "json" };
import { AgentikasError } from "../errors.ts";
import { NO_TOKENS } from "./cost.ts";
import type { Provider } from "./provider.ts";

export const SAMPLE_REQUEST: string = recording.request;

export const HOW_TO_CONFIGURE =
  "Set ANTHROPIC_API_KEY, or LOCAL_LLM_URL and LOCAL_LLM_MODEL, in the environment or in .env, and start again.";

export const notRecorded = (): AgentikasError =>
  new AgentikasError("model-not-configured", `Mock mode replays only the bundled sample. ${HOW_TO_CONFIGURE}`);

const REPLIES: Record<string, { name: string; input: unknown }[][]> = recording.replies;

export const mock: Provider = async (_choice, { position, messages }) => {
  const calls = REPLIES[position.skill]?.[position.turn];
  const opening = messages[0]?.content[0];
  if (!calls || opening?.type !== "text" || !opening.text.includes(SAMPLE_REQUEST)) throw notRecorded();
  return {
    content: calls.map((call, index) => ({ type: "tool_use", id: `recorded_${position.turn}_${index}`, ...call })),
    stop_reason: "tool_use",
    tokens: NO_TOKENS,
    searches: 0,
  };
};

import type { StorageEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { costUsd, estimateTokens, SEARCH_USD } from "../models/cost.ts";
import { textOf } from "../models/local.ts";
import type { Block, Preamble, Reply } from "../models/provider.ts";
import type { Outcome, SkillRef } from "../steps/turn.ts";
import { readSkill } from "../storage/skills.ts";
import { clip, paragraphs } from "../text.ts";
import { askModel } from "./ask-model.ts";
import type { TurnContext } from "./context.ts";
import { definitionOf, runTools, type Tool } from "./tool.ts";
import { isWhole, loadTranscript, messagesOf, type Segment, segmentKey } from "./transcript.ts";

/** A step that a model does. This is all that differs from agent to agent. */
export interface ModelSkill<Input, Output, Env, Memo = object> {
  /** The first message, with any skills beyond the member's own; or the output, where no model is needed. */
  open(
    input: Input,
    context: TurnContext<Env, Memo>,
  ): Promise<{ prompt: string; skills?: SkillRef[] } | { done: Output }>;
  tools(input: Input, context: TurnContext<Env, Memo>): Tool<Output>[];
  /** Takes a reply in prose as the output. */
  fromText?(text: string, context: TurnContext<Env, Memo>): Promise<Output>;
  maxTurns: number;
  effort: Preamble["effort"];
  /** Whether a second call is likely enough to pay for caching the first. */
  cacheFirstTurn?: boolean;
}

const MAX_STRIKES = 3;
const CUT_OFF = "Your reply was cut off, so none of it was run. Send less in one reply.";
const say = (text: string): Block => ({ type: "text", text });

/** What a reply that cannot be acted on calls for. */
function complaintAbout(reply: Reply, tools: Tool<unknown>[]): string | undefined {
  if (reply.stop_reason === "refusal") {
    const category = reply.refusal_category ? ` (${reply.refusal_category})` : "";
    throw new AgentikasError(
      "model-refusal",
      `The model declined the work${category}. Reword the request, or use another model.`,
    );
  }
  if (reply.stop_reason === "model_context_window_exceeded") {
    throw new AgentikasError("context-full", "The conversation filled the model's context. Split the request.");
  }
  if (reply.stop_reason === "max_tokens") return CUT_OFF;
  if (reply.stop_reason === "schema_enforcement_failed")
    return "Your reply missed the tool's schema, so none of it was run. Send it again.";
  if (reply.stop_reason === "pause_turn" || reply.content.some(({ type }) => type === "tool_use")) return undefined;
  const submits = tools.map(({ name }) => name).filter((name) => name.startsWith("submit_"));
  return `No tool was called. Hand in your work by calling ${submits.join(" and ")}.`;
}

/** One model call and its tools. The reply is stored as soon as it arrives, so a repeat does not pay for it again. */
export async function runTurn<Input, Output, Env extends StorageEnv>(
  name: string,
  skill: ModelSkill<Input, Output, Env>,
  input: Input,
  context: TurnContext<Env>,
): Promise<Outcome> {
  const { turn, report, env, scope, memo } = context;
  const { conversation, model } = turn;
  if (conversation.turns >= skill.maxTurns) {
    throw new AgentikasError("out-of-turns", `The model handed in nothing in ${skill.maxTurns} turns.`);
  }
  const { past, current } = await loadTranscript(context);
  let opening = (past[0] ?? current)?.opening;
  let sent = [...(conversation.carry as Block[]), ...turn.say.map(say)];
  if (!opening) {
    const opened = await skill.open(input, context);
    if ("done" in opened) return { kind: "done", output: opened.done };
    const skills = [...turn.skills, ...(opened.skills ?? [])];
    const missions = await Promise.all(skills.map(({ hash }) => readSkill(env, scope.tenant, hash)));
    const preamble = {
      system: paragraphs(...missions.map((mission) => mission.trim()), turn.remit),
      tools: skill.tools(input, context).map(definitionOf),
      web_search: turn.tools.includes("web_search") && model.mode === "live",
      effort: skill.effort,
    };
    opening = { preamble, skills, memo: structuredClone(memo) };
    sent = [say(opened.prompt), ...sent];
  } else if (!past.length) Object.assign(memo, opening.memo);
  context.skills = opening.skills;

  const messages = messagesOf(past, current?.sent ?? sent);
  const cache = past.length > 0 || Boolean(skill.cacheFirstTurn);
  const position = { skill: name, turn: conversation.turns };
  const reply = current?.reply ?? (await askModel(turn, { position, preamble: opening.preamble, messages, cache }));
  const usd = costUsd(model.price, reply.tokens) + reply.searches * SEARCH_USD;
  report.call = { ...reply.tokens, usd, mode: model.mode, model: model.model };
  const segment: Segment = current ?? { ...(!past.length && { opening }), sent, reply };
  const [, { carry, done, problem }] = await allSettled(
    context.save("transcript", segment, segmentKey(context, conversation.turns)),
    act(skill, skill.tools(input, context), reply, context),
  );

  const strikes = problem ? conversation.strikes + 1 : 0;
  if (strikes >= MAX_STRIKES) {
    throw new AgentikasError(
      "malformed-output",
      `${model.model} gave ${strikes} unusable replies in a row. The last: ${clip(problem ?? "", 600)}`,
    );
  }
  const turns = conversation.turns + 1;
  if (done === undefined && turns === skill.maxTurns - 1) carry.push(say("This is your last turn. Hand in your work."));
  const tokens = estimateTokens([opening.preamble, messages, reply.content]);
  report.conversation = { id: conversation.id, turns, carry, strikes, tokens, memo: { ...memo } };
  return done === undefined ? { kind: "continue" } : { kind: "done", output: done };
}

/** Like `Promise.all`, but a failure waits for the other, whose write would otherwise end with the request. */
async function allSettled<A, B>(a: Promise<A>, b: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([a, b]);
  return Promise.all([a, b]);
}

async function act<Output, Env>(
  skill: Pick<ModelSkill<never, Output, Env>, "fromText">,
  tools: Tool<Output>[],
  reply: Reply,
  context: TurnContext<Env>,
): Promise<{ carry: Block[]; done?: Output; problem?: string }> {
  const problem = complaintAbout(reply, tools);
  const prose = textOf(reply.content).trim();
  if (problem && prose && isWhole(reply) && skill.fromText)
    return { carry: [], done: await skill.fromText(prose, context) };
  if (problem) return { carry: [say(problem)], problem };
  const { results, ...rest } = await runTools(tools, reply.content, context.report);
  // A paused search goes on only if its reply is sent back with nothing after it.
  const searching = reply.content.some(({ type }) => type === "server_tool_use");
  return { carry: results.length || searching ? results : [say("Go on.")], ...rest };
}

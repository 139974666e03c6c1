import * as z from "zod";
import type { TurnContext } from "#core/agent/context.ts";
import type { ModelStep } from "#core/agent/define-agent.ts";
import { tool } from "#core/agent/tool.ts";
import { withinBudget } from "#core/library/budget.ts";
import { newRecurrences, type Recurrence } from "#core/library/patterns.ts";
import { LESSONS } from "#core/library/records.ts";
import type { PassResult } from "#core/library/schemas.ts";
import { estimateTokens } from "#core/models/cost.ts";
import { readSkill, skillsInForce } from "#core/storage/skills.ts";
import { paragraphs, tagged } from "#core/text.ts";
import type { Env } from "./env.ts";
import { describeRecurrence, type Work, workOf } from "./evidence.ts";
import { Draft, propose } from "./propose.ts";

const MAX_RECURRENCES = 12;
const PROMPT_TOKENS = 30_000;
const KNOWN_LESSONS = 100;

interface Memo {
  seen: Recurrence["patterns"];
}

/** The skills that wrote these briefs and patches, as they are now. */
async function describeSkills(env: Env, tenant: string, work: Work[]): Promise<string[]> {
  const used = new Set(work.flatMap(({ skills }) => Object.keys(JSON.parse(skills))));
  const skills = Object.entries(await skillsInForce(env, tenant)).filter(
    ([name]) => used.has(name) && name.endsWith(".md"),
  );
  return Promise.all(
    skills.map(async ([name, hash]) => tagged("skill", `name: ${name}\n${await readSkill(env, tenant, hash)}`)),
  );
}

/** The artifact of a pass is also its bookmark: the index learns from it which patterns have been read. */
async function finish(context: TurnContext<Env, Memo>, result: PassResult): Promise<PassResult> {
  await context.save("pass", { ...result, seen: context.memo.seen ?? [] });
  return result;
}

export const learn: ModelStep<"learn", Env, Memo> = {
  maxTurns: 3,
  effort: "medium",
  async open(_input, context) {
    const { env, scope, turn, memo } = context;
    const { tenant } = scope;
    const recurrences = (await newRecurrences(env, tenant)).slice(0, MAX_RECURRENCES);
    const tasks = recurrences.flatMap(({ examples }) => examples.map(({ task_id }) => task_id));
    const work = await workOf(env, tenant, tasks);
    const budget = Math.min(PROMPT_TOKENS, turn.model.context_tokens / 3);
    const shown: string[] = [];
    memo.seen = [];
    for (const recurrence of recurrences) {
      const text = await describeRecurrence(env, tenant, work, recurrence);
      // What does not fit stays new, for the next pass.
      if (shown.length && estimateTokens([...shown, text]) > budget * 0.6) break;
      if (text) shown.push(text);
      memo.seen.push(...recurrence.patterns);
    }
    if (!shown.length) return { done: await finish(context, { proposed: [], dropped: [] }) };
    const [skills, lessons] = await Promise.all([
      describeSkills(env, tenant, work),
      LESSONS.list(env, tenant, {}, KNOWN_LESSONS),
    ]);
    const known = lessons.map(({ kind, status, repo, title }) => `- ${kind} in ${repo}, ${status}: ${title}`);
    return {
      prompt: paragraphs(
        ...withinBudget(skills, budget * 0.3),
        tagged("known-lessons", withinBudget(known, budget * 0.1).join("\n")),
        ...shown,
        "Propose the lessons that these recurrences support, if any. Cite artifacts by the keys above.",
      ),
    };
  },
  tools: (_input, context) => [
    tool("submit_lessons", "Hand in the lessons.", z.object({ lessons: z.array(Draft) }), async ({ lessons }) => {
      const { tenant, task = "" } = context.scope;
      return { text: "Received.", done: await finish(context, await propose(context.env, tenant, task, lessons)) };
    }),
  ],
};

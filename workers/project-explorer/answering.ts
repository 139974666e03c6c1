import type * as z from "zod";
import { codebaseTools, codeFor } from "#core/agent/codebase.ts";
import type { Pin } from "#core/agent/codebase-url.ts";
import { adoptPersona, promptOf } from "#core/agent/prompt.ts";
import { handIn, sharedTools } from "#core/agent/shared-tools.ts";
import type { ModelSkill } from "#core/agent/turn.ts";
import { STEPS, type StepInput, type StepOutput } from "#core/steps/index.ts";
import { tagged } from "#core/text.ts";
import type { Env } from "./planning.ts";

type Question = StepInput<"answer"> & Pin;

/** Reads the code and hands in one bounded report. */
const reader = <Schema extends z.ZodType>(
  submit: { name: string; description: string; kind: string },
  schema: Schema,
  budget_tokens: number,
): ModelSkill<Question, z.output<Schema>, Env> => ({
  maxTurns: 12,
  effort: "medium",
  async open(input, context) {
    const code = await codeFor(context, input, { query: input.request, budget_tokens });
    const persona = input.personas && adoptPersona(context, input.personas, code.paths);
    return { prompt: promptOf(input, persona?.memory ?? "", tagged("code", code.text)), skills: persona?.skills };
  },
  tools: (input, context) => [
    ...codebaseTools(context, () => input),
    ...sharedTools(context),
    handIn(context, submit, schema),
  ],
});

export const answer: ModelSkill<Question, StepOutput<"answer">, Env> = {
  ...reader(
    { name: "submit_answer", description: "Hand in the answer, in markdown.", kind: "answer" },
    STEPS.answer.output,
    5000,
  ),
  async fromText(text, context) {
    await context.save("answer", { answer: text });
    return { answer: text };
  },
};

/** The schemas bound the prose. This bounds the rest, such as paths and ids. */
const REPORT_CHARS = 8000;
const bounded = <Schema extends z.ZodType>(schema: Schema): Schema =>
  schema.refine((report) => JSON.stringify(report).length <= REPORT_CHARS, `Keep it under ${REPORT_CHARS} characters.`);

export const explore = reader(
  { name: "submit_report", description: "Hand in what you found.", kind: "explorer-report" },
  bounded(STEPS.explore.output),
  12_000,
);

export const decide = reader(
  { name: "submit_decision", description: "Hand in the decision.", kind: "decision-memo" },
  bounded(STEPS.decide.output),
  4000,
);

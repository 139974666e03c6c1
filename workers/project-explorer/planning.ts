import * as z from "zod";
import { type CodebaseEnv, codebaseTools, codeFor } from "#core/agent/codebase.ts";
import type { ModelStep } from "#core/agent/define-agent.ts";
import { promptOf } from "#core/agent/prompt.ts";
import { acceptBrief, handIn, type RunnerEnv, sharedTools } from "#core/agent/shared-tools.ts";
import { tool } from "#core/agent/tool.ts";
import type { StorageEnv } from "#core/env.ts";
import { DevelopmentBrief, pathsOf, TestChange } from "#core/schemas/brief.ts";
import { TeamBrief } from "#core/schemas/reports.ts";
import { Triage } from "#core/schemas/triage.ts";
import type { Routing } from "#core/team/personas.ts";
import { tagged } from "#core/text.ts";

export type Env = StorageEnv & CodebaseEnv & RunnerEnv;

export const triage: ModelStep<"triage", Env> = {
  maxTurns: 8,
  effort: "low",
  open: async (input) => ({ prompt: promptOf(input) }),
  tools: (_input, context) => [
    handIn(context, { name: "submit_triage", description: "Hand in the triage.", kind: "triage" }, Triage),
  ],
};

const describeRouting = ({ routes, fallback }: Routing): string =>
  [
    ...routes.filter(({ paths }) => paths.length).map(({ persona, paths }) => `${persona}: ${paths.join(" ")}`),
    `${fallback}: every other file`,
  ].join("\n");

export const brief: ModelStep<"brief", Env> = {
  maxTurns: 24,
  effort: "medium",
  cacheFirstTurn: true,
  async open(input, context) {
    const { request, previous, routing } = input;
    const code = await codeFor(context, input, {
      query: request,
      paths: previous && pathsOf(previous),
      budget_tokens: 8000,
    });
    return {
      prompt: promptOf(
        input,
        tagged("code", code.text),
        tagged("personas", routing && describeRouting(routing)),
        tagged("previous-brief", previous && JSON.stringify(previous)),
      ),
    };
  },
  tools: (input, context) => [
    ...codebaseTools(context, () => input),
    ...sharedTools(context),
    tool(
      "submit_brief",
      "Hand in the brief.",
      input.routing ? TeamBrief : DevelopmentBrief.extend({ open_question: TeamBrief.shape.open_question }),
      async (written) => {
        const result = await acceptBrief(context, input, written);
        return result.error ? result : { ...result, done: {} };
      },
    ),
  ],
};

const Ruling = z.object({ tests_to_change: z.array(TestChange).default([]), note: z.string().max(400).default("") });

export const leave: ModelStep<"leave", Env> = {
  maxTurns: 6,
  effort: "low",
  async open(input, context) {
    const query = input.asked.map(({ name }) => name).join("\n");
    const code = await codeFor(context, input, {
      query,
      paths: input.asked.map(({ file }) => file),
      budget_tokens: 2000,
    });
    const instruction =
      "The developer asks to change the old tests below. Rule on that alone: list in tests_to_change, with the same file and name, those whose expectations the request itself makes wrong. Leave out the rest, and say why in note.";
    return {
      prompt: promptOf(input, tagged("code", code.text), instruction, tagged("asked", JSON.stringify(input.asked))),
    };
  },
  tools: (input, context) => [
    ...codebaseTools(context, () => input),
    tool("submit_brief", "Amend the brief's tests_to_change.", Ruling, async ({ tests_to_change, note }) => {
      const done = { granted: tests_to_change, note };
      await context.save("leave", { asked: input.asked, ...done });
      return { text: "Received.", done };
    }),
  ],
};

import { codebaseTools, codeFor } from "#core/agent/codebase.ts";
import { defineAgent, type ModelStep } from "#core/agent/define-agent.ts";
import { combined } from "#core/agent/patches.ts";
import { adoptPersona, promptOf } from "#core/agent/prompt.ts";
import { sharedTools } from "#core/agent/shared-tools.ts";
import { renderDiff } from "#core/policy/diff.ts";
import { DevelopmentBrief, pathsOf } from "#core/schemas/brief.ts";
import { clip, tagged } from "#core/text.ts";
import type { Env, Memo } from "./staging.ts";
import { developerTools } from "./tools.ts";

const STAGED_CHARS = 30_000;

const develop: ModelStep<"develop", Env, Memo> = {
  maxTurns: 60,
  effort: "medium",
  cacheFirstTurn: true,
  async open(input, context) {
    const { commit, request, brief, patches, personas } = input;
    const { memo } = context;
    const start = memo.staged ? [memo.staged] : patches;
    const staged = start.length ? await combined(context, commit, start) : undefined;
    memo.staged = staged?.ref;
    const paths = brief && pathsOf(brief);
    const code = await codeFor(
      context,
      { commit, patch_key: memo.staged?.key },
      {
        query: [request, ...(brief?.files_to_modify.map(({ change }) => change) ?? [])].join("\n"),
        paths: brief && [...brief.files_to_modify.map(({ path }) => path), brief.follow_pattern.reference_file],
        budget_tokens: brief ? 9000 : 7000,
      },
    );
    const { skills, memory } = adoptPersona(context, personas, paths ?? code.paths);
    const prompt = promptOf(
      input,
      memory,
      tagged("code", code.text),
      tagged("already-staged", staged && clip(renderDiff(staged.patch), STAGED_CHARS)),
      tagged("brief", brief && JSON.stringify(DevelopmentBrief.parse(brief))),
      brief && !input.rules && context.turn.tools.includes("submit_brief") ? "That brief is accepted already." : "",
    );
    return { prompt, skills };
  },
  tools: (input, context) => [
    ...codebaseTools(context, () => ({ commit: input.commit, patch_key: context.memo.staged?.key })),
    ...sharedTools(context),
    ...developerTools(input, context),
  ],
};

export default defineAgent<Env>("feature-developer", { develop });

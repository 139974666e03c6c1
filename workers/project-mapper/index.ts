import { askCodebase, type CodebaseEnv } from "#core/agent/codebase.ts";
import { type CodeStep, defineAgent, type ModelStep } from "#core/agent/define-agent.ts";
import { loadPatch, savePatch } from "#core/agent/patches.ts";
import type { RunnerEnv } from "#core/agent/shared-tools.ts";
import { tool } from "#core/agent/tool.ts";
import type { StorageEnv } from "#core/env.ts";
import { shortHash } from "#core/hash.ts";
import { runJob } from "#core/runner/client.ts";
import type { RepoFacts } from "#core/schemas/facts.ts";
import { STEPS, type StepOutput } from "#core/steps/index.ts";
import { findArtifact } from "#core/storage/artifacts.ts";
import { clip, paragraphs, tagged } from "#core/text.ts";

type Env = StorageEnv & CodebaseEnv & RunnerEnv;

const MAX_FILES = 4;
const FILE_CHARS = 8000;

/** A summary holds until one of the files that it rests on changes. */
const conventionsKey = (repo: string, files: RepoFacts["convention_files"]): string =>
  `repos/${repo}/conventions/${shortHash(files)}.json`;

const map: CodeStep<"map", Env> = async ({ branch: wanted, bring }, context) => {
  const { env, scope } = context;
  const { commit, branch } = await runJob(env.RUNNER, scope, "resolve", { branch: wanted });
  const facts = await runJob(env.RUNNER, scope, "facts", { commit });
  const [kept] = await Promise.all([
    facts.convention_files.length
      ? findArtifact<StepOutput<"conventions">>(env, scope.tenant, conventionsKey(scope.repo, facts.convention_files))
      : { conventions: "" },
    context.save("map", facts),
  ]);
  if (!bring) return { branch, facts, ...kept };
  const head = "branch" in bring ? (await runJob(env.RUNNER, scope, "resolve", bring)).commit : bring.commit;
  const onTop = "patch" in bring ? await loadPatch(context, bring.patch.key) : undefined;
  const { patch, conflicts } = await runJob(env.RUNNER, scope, "merge", { commit, head, patch: onTop });
  const claims = "patch" in bring ? bring.patch : { summary: `Merge ${branch}`, tests: [] };
  return {
    branch,
    facts,
    ...kept,
    brought: { head, conflicts, patch: await savePatch(context, "staged", patch, claims) },
  };
};

const conventions: ModelStep<"conventions", Env> = {
  maxTurns: 3,
  effort: "low",
  async open({ commit, convention_files }, context) {
    const files = await Promise.all(
      convention_files.slice(0, MAX_FILES).map(async ({ path }) => {
        const { text } = await askCodebase(context, { commit }, "read_file", { path });
        return tagged("file", `${path}\n${clip(text, FILE_CHARS)}`);
      }),
    );
    return { prompt: paragraphs(...files) };
  },
  tools: ({ convention_files }, context) => [
    tool("submit_map", "Hand in the conventions.", STEPS.conventions.output, async (done) => {
      await context.save("conventions", done, conventionsKey(context.scope.repo, convention_files));
      return { text: "Received.", done };
    }),
  ],
};

export default defineAgent<Env>("project-mapper", { map, conventions });

import type { CodebaseEnv } from "#core/agent/codebase.ts";
import type { TurnContext } from "#core/agent/context.ts";
import { loadPatch } from "#core/agent/patches.ts";
import type { RunnerEnv } from "#core/agent/shared-tools.ts";
import type { StorageEnv } from "#core/env.ts";
import { AgentikasError } from "#core/errors.ts";
import { outOfScope } from "#core/policy/patch.ts";
import { isLockfile } from "#core/policy/paths.ts";
import { runJob } from "#core/runner/client.ts";
import type { At } from "#core/runner/job.ts";
import type { Edit, Patch } from "#core/schemas/patch.ts";
import type { PatchRef } from "#core/steps/contract.ts";
import type { StepInput } from "#core/steps/index.ts";
import { bullets } from "#core/text.ts";

export type Env = StorageEnv & CodebaseEnv & RunnerEnv;
export type Input = StepInput<"develop">;

export interface Memo {
  staged: PatchRef;
}
export type Context = TurnContext<Env, Memo>;

export async function stagedTree({ commit }: Input, context: Context): Promise<At> {
  const { staged } = context.memo;
  return { commit, patch: staged && (await loadPatch(context, staged.key)) };
}

/** One part of a split task cannot write outside its own files. */
export function requireWritable({ writable }: Input, { report }: Context, paths: string[]): void {
  const outside = paths.filter((path) => writable && !writable.includes(path) && !isLockfile(path));
  if (!outside.length) return;
  report.findings.push(...outside.map(outOfScope));
  throw new AgentikasError(
    "out-of-scope",
    `Nothing was staged: ${outside.join(", ")} is not yours to write. Your files: ${writable?.join(", ")}.`,
  );
}

/** What is staged with `edits` on top. Either all of them apply or none does. */
export async function withEdits(input: Input, context: Context, edits: Edit[]): Promise<Patch> {
  requireWritable(
    input,
    context,
    edits.map(({ path }) => path.replace(/^\.\//, "")),
  );
  const { patch, errors } = await runJob(context.env.RUNNER, context.scope, "stage", {
    ...(await stagedTree(input, context)),
    edits,
  });
  if (errors.length) throw new AgentikasError("bad-edits", `None of these edits was staged:\n${bullets(errors)}`);
  return patch;
}

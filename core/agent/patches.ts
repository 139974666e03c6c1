import type { StorageEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { runJob } from "../runner/client.ts";
import { diffText, type Patch } from "../schemas/patch.ts";
import type { PatchRef } from "../steps/contract.ts";
import { getArtifact } from "../storage/artifacts.ts";
import { clip } from "../text.ts";
import type { StepContext } from "./context.ts";
import type { RunnerEnv } from "./shared-tools.ts";

type Claims = Pick<PatchRef, "summary" | "tests">;

export async function loadPatch({ env, scope }: StepContext<StorageEnv>, key: string): Promise<Patch> {
  return (await getArtifact<{ patch: Patch }>(env, scope.tenant, key)).patch;
}

/** `diff` is for people and search; `patch` has the exact bytes. */
export async function savePatch(
  context: StepContext<unknown>,
  kind: "patch" | "staged",
  patch: Patch,
  { summary, tests }: Claims,
): Promise<PatchRef> {
  const key = await context.save(kind, { summary, tests, diff: clip(diffText(patch), LIMITS.logBytes), patch });
  return { key, tree: patch.tree, files: patch.files, summary, tests };
}

/** The patches of a split task's parts as one. A single patch is itself. */
export async function combined(
  context: StepContext<StorageEnv & RunnerEnv>,
  commit: string,
  refs: PatchRef[],
): Promise<{ ref: PatchRef; patch: Patch }> {
  const patches = await Promise.all(refs.map(({ key }) => loadPatch(context, key)));
  if (refs.length === 1) return { ref: refs[0] as PatchRef, patch: patches[0] as Patch };
  const { patch, conflicts } = await runJob(context.env.RUNNER, context.scope, "combine", { commit, patches });
  if (conflicts.length)
    throw new AgentikasError("parts-conflict", `Two parts changed ${conflicts.join(", ")} differently.`);
  const summary = [...new Set(refs.map((ref) => ref.summary))].join("\n\n");
  const tests = [...new Map(refs.flatMap((ref) => ref.tests).map((test) => [JSON.stringify(test), test])).values()];
  return { ref: await savePatch(context, "patch", patch, { summary, tests }), patch };
}

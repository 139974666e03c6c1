import type { CodeStep } from "#core/agent/define-agent.ts";
import { loadPatch } from "#core/agent/patches.ts";
import { AgentikasError } from "#core/errors.ts";
import { runJob } from "#core/runner/client.ts";
import { headline, paragraphs } from "#core/text.ts";
import type { Env } from "./env.ts";

export const publish: CodeStep<"publish", Env> = async ({ task, commit, parents, branch, patch }, context) => {
  const { proof } = task;
  if (!proof || proof.verdict === "refused")
    throw new AgentikasError("no-proof", "Nothing is published without a proof.");
  const message = paragraphs(
    headline(task.brief?.feature_summary ?? task.title),
    patch.summary,
    `Agentikas-Task: ${task.id}\nAgentikas-Proof: ${proof.verdict}${task.mock ? " (recorded model answers)" : ""}`,
  );
  const job = { commit, parents, branch, message, patch: await loadPatch(context, patch.key), tested_tree: proof.tree };
  return runJob(context.env.PUBLISHER, context.scope, "publish", job);
};

import type { CodeStep } from "#core/agent/define-agent.ts";
import { loadPatch } from "#core/agent/patches.ts";
import { AgentikasError } from "#core/errors.ts";
import { forgeOf } from "#core/forge/connect.ts";
import type { Forge, Pull } from "#core/forge/forge.ts";
import { recordPush } from "#core/forge/pulls.ts";
import { runJob } from "#core/runner/client.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import type { Env } from "./env.ts";
import { commitMessage, pullBody, pullTitle, UNPROVEN } from "./wording.ts";

/** A push to a pull request that has ended would go unseen, or bring a deleted branch back. */
async function stillOpen(forge: Forge, number: number): Promise<Pull> {
  const pull = await forge.pull(number);
  if (pull.state === "open") return pull;
  const remedy = pull.state === "closed" ? "Reopen it, with its branch." : "Ask for the change in a new issue.";
  throw new AgentikasError("pull-ended", `Pull request ${number} is ${pull.state}. The patch is kept. ${remedy}`);
}

export const publish: CodeStep<"publish", Env> = async (input, context) => {
  const { task, commit, parents, base_branch, branch, patch, public_url } = input;
  const { env, scope } = context;
  const { proof, origin } = task;
  if (!proof || proof.verdict === "refused")
    throw new AgentikasError("no-proof", "Nothing is published without a proof.");
  const repo = await loadRepo(env, scope.tenant, scope.repo);
  const forge = repo.forge && forgeOf(repo);
  const followed = forge && origin.follows && (await stillOpen(forge, origin.follows.pull_request.number));
  const draft = proof.verdict !== "proven";
  if (followed && draft && !followed.title.includes(UNPROVEN))
    await forge.retitle(followed.number, `${UNPROVEN} ${followed.title}`, draft);

  const pushed = await runJob(env.PUBLISHER, scope, "publish", {
    ...{ commit, parents, branch, tested_tree: proof.tree },
    message: commitMessage(task, proof, patch.summary, parents && base_branch),
    patch: await loadPatch(context, patch.key),
  });
  if (!forge) return pushed;

  const body = pullBody(task, proof, patch.summary, pushed.commit, public_url);
  const pull = followed ?? (await forge.openPull({ title: pullTitle(task, proof), body, branch, base_branch, draft }));
  await recordPush(env, pull, {
    ...{ tenant: task.tenant, repo: task.repo, task_id: task.id, thread: origin.thread ?? null },
    ...{ pushed: pushed.commit, proven: Number(!draft) },
  });
  return { ...pushed, pull_request: { url: pull.url, number: pull.number } };
};

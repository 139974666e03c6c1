import { AgentikasError } from "#core/errors.ts";
import type { OwnHandler } from "../jobs/job-context.ts";
import { writeCommit } from "./objects.ts";
import { branchMoved, type Heads } from "./origin.ts";

const OWN_BRANCH = /^agentikas(\/(?!\.)[^\0- \x7f~^:?*[\\/]+(?<!\.lock))+(?<!\.)$/;

/** A detached checkout, or a server whose `HEAD` names a branch that was never pushed, still has an obvious one. */
function defaultBranch({ head, branches }: Heads): string | undefined {
  if (head.branch && branches.has(head.branch)) return head.branch;
  const names = [...branches.keys()].filter(
    (name) => !name.startsWith("agentikas/") && (!head.commit || branches.get(name) === head.commit),
  );
  const usual = ["main", "master"].find((name) => names.includes(name));
  return usual ?? (head.commit ? (names[0] ?? "HEAD") : names.length === 1 ? names[0] : undefined);
}

export const resolve: OwnHandler<"resolve"> = async (input, { mirror }) => {
  const heads = await mirror.origin.heads();
  if (heads.branches.size === 0 && !heads.head.commit) {
    throw new AgentikasError("repo-empty", "The repository has no commits. Make a first commit, then ask again.");
  }
  const branch = input.branch ?? defaultBranch(heads);
  const commit = branch === "HEAD" ? heads.head.commit : heads.branches.get(branch ?? "");
  if (!branch || !commit) {
    const some = [...heads.branches.keys()].slice(0, 10).join(", ");
    const what = branch ? `branch named ${branch}` : "default branch";
    throw new AgentikasError("branch-missing", `The repository has no ${what}. Name one of its branches: ${some}.`);
  }
  await mirror.fetch(commit, branch === "HEAD" ? branch : `refs/heads/${branch}`);
  return { commit, branch };
};

export const publish: OwnHandler<"publish"> = async (input, { mirror }) => {
  const { commit, patch, branch, message } = input;
  const parents = input.parents?.length ? input.parents : [commit];
  if (!OWN_BRANCH.test(branch) || /\.\.|@\{/.test(branch)) {
    throw new AgentikasError("push-refused", `Only branches under agentikas/ are pushed to, and ${branch} is not one.`);
  }
  const [tree, heads] = await Promise.all([mirror.treeOf({ commit, patch }), mirror.origin.heads()]);
  if (tree !== input.tested_tree) {
    throw new AgentikasError("tree-untested", `The patch gives the tree ${tree}, but ${input.tested_tree} was tested.`);
  }
  if (branch === heads.head.branch) {
    throw new AgentikasError(
      "push-refused",
      `${branch} is the default or checked-out branch, which is never pushed to.`,
    );
  }
  const alreadyThere = async (head: string | undefined): Promise<boolean> =>
    head !== undefined && (await mirror.fetch(head, `refs/heads/${branch}`)) === tree;

  const head = heads.branches.get(branch);
  // A merge that changes no file must still be recorded, or the forge goes on reporting the conflict.
  const isMerge = head !== undefined && parents.length > 1 && parents.includes(head);
  if (head && !isMerge && (await alreadyThere(head))) return { commit: head };
  if (head && !parents.includes(head)) throw branchMoved(branch);

  for (const parent of parents) await mirror.treeOf({ commit: parent });
  const created = writeCommit(mirror.repository.gitDir, { tree, parents, message, at: new Date() });
  try {
    await mirror.origin.push(created, branch);
    return { commit: created };
  } catch (error) {
    // Another runner, given the same job, may have been a moment faster.
    if (!(error instanceof AgentikasError) || error.failure.code !== "branch-moved") throw error;
    const now = (await mirror.origin.heads()).branches.get(branch);
    if (now && (await alreadyThere(now))) return { commit: now };
    throw error;
  }
};

import { AgentikasError } from "#core/errors.ts";
import type { OwnHandler } from "../jobs/job-context.ts";
import type { GitMirror } from "./mirror.ts";
import { writeCommit } from "./objects.ts";
import { tryGit } from "./run-git.ts";

const commitOn = (mirror: GitMirror, parent: string, tree: string): string =>
  writeCommit(mirror.repository.gitDir, { tree, parents: [parent], message: "Patch", at: new Date(0) });

async function mergeCommits(
  mirror: GitMirror,
  base: string,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const { gitDir, bases } = mirror.repository;
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
  const { code, stdout, stderr } = await tryGit(gitDir, args, { signal: mirror.signal });
  const [tree, ...conflicts] = stdout.toString().split("\0").filter(Boolean);
  if (!tree || (code !== 0 && code !== 1)) {
    const reason = stderr.startsWith("usage") ? "merging needs git 2.38 or later" : stderr.trim();
    throw new AgentikasError("merge-failed", `The branches cannot be merged: ${reason}.`);
  }
  if (!bases.has(tree)) bases.set(tree, base);
  return { tree, conflicts };
}

export const combine: OwnHandler<"combine"> = async ({ commit, patches }, { mirror }) => {
  const base = await mirror.treeOf({ commit });
  let tree = base;
  const conflicts = new Set<string>();
  for (const patch of patches) {
    const next = await mirror.treeOf({ commit, patch });
    const merged =
      tree === base
        ? { tree: next, conflicts: [] }
        : await mergeCommits(mirror, base, commitOn(mirror, commit, tree), commitOn(mirror, commit, next));
    tree = merged.tree;
    for (const path of merged.conflicts) conflicts.add(path);
  }
  return { patch: await mirror.patchOf(commit, tree), conflicts: [...conflicts] };
};

export const merge: OwnHandler<"merge"> = async ({ commit, head, patch }, { mirror }) => {
  const base = await mirror.treeOf({ commit });
  const theirs = await mirror.treeOf({ commit: head, patch });
  const { tree, conflicts } = await mergeCommits(mirror, base, commit, patch ? commitOn(mirror, head, theirs) : head);
  return { patch: await mirror.patchOf(commit, tree), conflicts };
};

import { AgentikasError } from "#core/errors.ts";
import type { OutputOf } from "#core/runner/operations.ts";
import { allFolders, foldersOf, MODE, pathProblem, tidyPath } from "../git/paths.ts";
import type { Entries } from "../git/trees.ts";
import type { OwnHandler } from "../jobs/job-context.ts";
import { applyEdits } from "./apply-edits.ts";

type Kind = OutputOf<"stat">["kinds"][number];

function kindOf(entries: Entries, path: string): Kind {
  if (path === "") return "directory";
  if (pathProblem(path)) return "invalid";
  const mode = entries.get(path)?.mode;
  if (mode === MODE.link) return "link";
  if (mode === MODE.submodule) return "submodule";
  if (mode) return "file";
  if (allFolders(entries).has(path)) return "directory";
  return foldersOf(path).some((folder) => entries.has(folder)) ? "invalid" : "missing";
}

const stat: OwnHandler<"stat"> = async (input, { mirror }) => {
  const entries = await mirror.entries(await mirror.treeOf(input));
  return { kinds: input.paths.map((path) => kindOf(entries, tidyPath(path))) };
};

const stage: OwnHandler<"stage"> = async ({ commit, patch, edits }, { mirror }) => {
  const staged = await mirror.treeOf({ commit, patch });
  const { tree, errors } = await applyEdits(mirror, await mirror.treeOf({ commit }), staged, edits);
  try {
    return { patch: await mirror.patchOf(commit, tree), errors };
  } catch (error) {
    if (!(error instanceof AgentikasError) || error.failure.code !== "over-limit") throw error;
    return { patch: await mirror.patchOf(commit, staged), errors: [error.message] };
  }
};

export const EDIT_HANDLERS = { stat, stage };

import type { CODEBASE_OPERATIONS } from "#core/runner/codebase-operations.ts";
import type { At } from "#core/runner/job.ts";
import type { Handler, JobContext } from "../context.ts";
import { context } from "./context/context.ts";
import { impact, importers, references, testsFor } from "./dependents.ts";
import { listDirectory, readFile } from "./files.ts";
import { search } from "./search.ts";
import { findSymbol, outline, readSymbol } from "./symbols.ts";
import { openTree, type Tree } from "./tree.ts";

const treeAt = async (job: JobContext, { commit, patch }: At): Promise<Tree> =>
  openTree(job, await job.mirror.treeOf({ commit, patch }));

const answering =
  <Question>(answer: (tree: Tree, question: Question) => Promise<string>) =>
  async (input: At & Question, job: JobContext): Promise<{ text: string }> => ({
    text: await answer(await treeAt(job, input), input),
  });

export const CODEBASE_HANDLERS: { [Name in keyof typeof CODEBASE_OPERATIONS]: Handler<Name> } = {
  list_directory: answering(listDirectory),
  read_file: answering(readFile),
  search: answering(search),
  outline: answering(outline),
  find_symbol: answering(findSymbol),
  read_symbol: answering(readSymbol),
  references: answering(references),
  importers: answering(importers),
  impact: answering(impact),
  tests_for: answering(testsFor),
  context: async (input, job) => context(await treeAt(job, input), input),
};

import type { CODEBASE_OPERATIONS } from "#core/runner/codebase-operations.ts";
import type { At } from "#core/runner/job.ts";
import type { Handler, JobContext } from "../context.ts";
import { listDirectory, readFile } from "./files.ts";
import { search } from "./search.ts";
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
  context: async (input, job) => {
    const tree = await treeAt(job, input);
    const paths = (input.paths ?? []).filter((path) => tree.entries.has(path));
    return { paths, text: (await Promise.all(paths.map((path) => readFile(tree, { path })))).join("\n\n") };
  },
};

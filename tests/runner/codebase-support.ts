import { afterAll } from "vitest";
import { CODEBASE_HANDLERS } from "../../containers/runner/codebase/handlers.ts";
import { stopCompilers } from "../../containers/runner/graph/compiler.ts";
import { type Files, type JobOptions, setUp } from "./support.ts";

afterAll(stopCompilers);

type Question = keyof typeof CODEBASE_HANDLERS;

/** A repository of `files`, and `ask`, which gives the text of an answer about it. */
export async function codebase(files: Files, options?: JobOptions) {
  const made = await setUp(files, options);
  const answer = (question: Question, input: object = {}) =>
    CODEBASE_HANDLERS[question]({ commit: made.commit, ...input } as never, made.job);
  return { ...made, answer, ask: async (question: Question, input?: object) => (await answer(question, input)).text };
}

import { on } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { failureOf } from "#core/errors.ts";
import { isMinified } from "../codebase/machine-made.ts";
import { readTexts, type Tree } from "../codebase/tree.ts";
import type { TreeEntry } from "../context.ts";
import { extract, type FileFacts, UNKNOWN } from "./extract.ts";

export interface Source {
  path: string;
  text: string;
}

/** Below this, starting threads costs more than it saves, and the runner's other jobs are not held up for long. */
const IN_PROCESS_BYTES = 600_000;
const BATCH_FILES = 50;
const MAX_THREADS = 4;
/** Installed under node_modules, a thread needs the same loader as this process to run TypeScript. */
const LOADER_FLAGS = process.execArgv.filter(
  (flag, index, all) => flag === "--import" || all[index - 1] === "--import",
);

function unlessUnparsable(error: unknown): FileFacts {
  if (failureOf(error).code === "unparsable") return UNKNOWN;
  throw error;
}

/** Facts as JSON, which crosses threads quickly and holds no slice that would keep a whole source text alive. */
export async function extractBatch(batch: Source[]): Promise<string[]> {
  const facts: string[] = [];
  for (const { path, text } of batch)
    facts.push(JSON.stringify(isMinified(text) ? UNKNOWN : await extract(path, text).catch(unlessUnparsable)));
  return facts;
}

/** Hands over results batch by batch, so that a cancelled job's work is not lost. */
export async function extractAll(
  tree: Tree,
  entries: TreeEntry[],
  keep: (batch: TreeEntry[], facts: string[]) => Promise<void>,
): Promise<void> {
  const queue = [...entries];
  const drain = async (parse: (batch: Source[]) => Promise<string[]>): Promise<void> => {
    while (queue.length > 0) {
      tree.job.signal.throwIfAborted();
      const batch = queue.splice(0, BATCH_FILES);
      const texts = await readTexts(tree, batch);
      await keep(batch, await parse(batch.map(({ path }, index) => ({ path, text: texts[index] ?? "" }))));
    }
  };
  if (entries.reduce((bytes, { size }) => bytes + size, 0) <= IN_PROCESS_BYTES) return drain(extractBatch);

  const threads = Math.min(availableParallelism(), MAX_THREADS, Math.ceil(entries.length / (2 * BATCH_FILES)));
  await Promise.all(
    Array.from({ length: threads }, async () => {
      await using thread = new Worker(new URL("extract-thread.ts", import.meta.url), { execArgv: LOADER_FLAGS });
      const answers = on(thread, "message", { signal: tree.job.signal });
      const parse = async (batch: Source[]): Promise<string[]> => {
        thread.postMessage(batch);
        return (await answers.next()).value?.[0];
      };
      // Two feeders, so that the thread has its next batch at hand while the last is stored.
      await Promise.all([drain(parse), drain(parse)]);
    }),
  );
}

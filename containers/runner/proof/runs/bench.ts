import type { CheckRun, Environment, Selection, TestResult, TestRun } from "../../checks/project.ts";
import type { JobContext } from "../../context.ts";
import { idOf } from "../test-names.ts";

export const NO_RUN: TestRun = { tests: [], broken: [], opaque: [], log: "", durationMs: 0 };

export const merged = (runs: TestRun[]): TestRun => ({
  tests: runs.flatMap(({ tests }) => tests),
  broken: runs.flatMap(({ broken }) => broken),
  opaque: runs.flatMap(({ opaque }) => opaque),
  log: runs.map(({ log }) => log).join(""),
  durationMs: runs.reduce((sum, { durationMs }) => sum + durationMs, 0),
});

const indexes = new WeakMap<TestRun, Map<string, TestResult>>();

/** Results by test. Of two results for one test, a failure stands. */
export function resultsOf(run: TestRun): ReadonlyMap<string, TestResult> {
  const known = indexes.get(run);
  if (known) return known;
  const results = new Map<string, TestResult>();
  indexes.set(run, results);
  for (const test of run.tests) if (results.get(idOf(test))?.status !== "failed") results.set(idOf(test), test);
  return results;
}

/** Go and Rust break by package, so a breakage may name the folder. */
export const breakageOf = ({ broken }: TestRun, file: string): TestRun["broken"][number] | undefined =>
  broken.find((entry) => entry.file === file) ??
  broken.find((entry) => file === "" || ["", "."].includes(entry.file) || file.startsWith(`${entry.file}/`));

/** Runs trees in one set of installed dependencies. `label` heads the run in the log; without one it is left out. */
export interface Bench {
  tree: string;
  /** Answers from an earlier proof if that run was `settled`: a result that bad luck could explain is not kept. */
  test(label: string, tree: string, selection: Selection, settled: (run: TestRun) => boolean): Promise<TestRun>;
  retest(label: string, tree: string, selection: Selection): Promise<TestRun>;
  check(label: string, tree: string, selection: Selection): Promise<CheckRun[]>;
}

class Unsettled<Value> extends Error {
  readonly value: Value;
  constructor(value: Value) {
    super("This result is used but not kept.");
    this.value = value;
  }
}

/** `job.cached`, for results that are worth keeping only sometimes. */
export async function cachedIf<Value>(
  job: JobContext,
  key: unknown[],
  compute: () => Promise<Value>,
  keep: (value: Value) => boolean,
): Promise<Value> {
  try {
    return await job.cached(`proof ${JSON.stringify(key)}`, async () => {
      const value = await compute();
      job.signal.throwIfAborted();
      if (!keep(value)) throw new Unsettled(value);
      return value;
    });
  } catch (error) {
    if (error instanceof Unsettled) return error.value;
    throw error;
  }
}

export function openBench(
  job: JobContext,
  commit: string,
  tree: string,
  environment: () => Promise<Environment>,
  log: string[],
): Bench {
  const note = (label: string, text: string) => label && text && log.push(`## ${label}\n${text}`);
  const test = async (at: string, selection: Selection): Promise<TestRun> =>
    selection.files?.length === 0 ? NO_RUN : (await environment()).test(at, selection);
  const noted = (label: string, run: TestRun): TestRun => {
    note(label, run.log);
    return run;
  };
  return {
    tree,
    retest: async (label, at, selection) => noted(label, await test(at, selection)),
    async test(label, at, selection, settled) {
      if (selection.files?.length === 0) return NO_RUN;
      return noted(label, await cachedIf(job, ["test", commit, at, selection], () => test(at, selection), settled));
    },
    async check(label, at, selection) {
      const run = async () => (await environment()).check(at, selection);
      const settled = (checks: CheckRun[]) =>
        checks.every(({ passed, errors, notRun }) => passed || notRun || errors.length > 0);
      const checks = await cachedIf(job, ["check", commit, at, selection], run, settled);
      for (const check of checks) note(`${label}: ${check.command}`, check.log);
      return checks;
    },
  };
}

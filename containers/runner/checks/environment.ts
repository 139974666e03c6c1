import pLimit from "p-limit";
import type { JobContext } from "../context.ts";
import { coverageErrors } from "./diagnostics.ts";
import type { Suite, SuiteResult } from "./ecosystem.ts";
import { install } from "./installation.ts";
import type { CheckRun, Environment, Project, Selection } from "./project.ts";
import { type Placed, type Repository, withDistinctNames } from "./repository.ts";
import { testRunOf } from "./results.ts";
import { CHECK_LOG_CHARS, runCheck } from "./run-check.ts";
import { runSuite } from "./run-suite.ts";
import { WIDTH } from "./session.ts";
import { shorten } from "./text.ts";
import { Workbench } from "./workbench.ts";

/** From `baseline`, runs know what is not worth waiting for. The baseline's own environment has none. */
export async function openEnvironment(
  job: JobContext,
  repository: Repository,
  wanted: string,
  baseline?: Project["baseline"],
): Promise<Environment> {
  const installation = await install(job, repository, wanted);
  const workbench = new Workbench(job, repository, installation);
  const gates = withDistinctNames(
    repository.suites
      .filter(({ gated }) => gated)
      .map((suite) => ({ name: "coverage", package: suite.package, suite })),
  );
  const chosen = <Item extends { package: string }>(items: Item[], { packages }: Selection) =>
    items.filter((item) => packages?.includes(item.package) ?? true);

  /** Measuring is slow, and a threshold that the base misses cannot tell a good patch from a bad one. */
  async function isEnforced(suite: Suite): Promise<boolean> {
    const gate = gates.find((each) => each.suite === suite);
    if (!gate || !baseline) return gate !== undefined;
    return (await baseline()).checks.some(({ name, passed }) => name === gate.name && passed);
  }

  /** The last run of each gated suite, so that its tests and its gate come from one run, whichever is asked for first. */
  const gatedRuns = new Map<string, { result: Promise<SuiteResult>; reported: boolean }>();
  async function gatedRun(suite: Placed<Suite>, tree: string, { deadlineMs, signal }: Selection, forTests: boolean) {
    const onBase = (await baseline?.())?.tests;
    const key = `${tree} ${repository.suites.indexOf(suite)}`;
    let run = gatedRuns.get(key);
    if (!run || (forTests && run.reported)) {
      run = { result: runSuite(workbench, suite, tree, { deadlineMs, signal, onBase, gate: true }), reported: false };
      gatedRuns.set(key, run);
      run.result.catch(() => gatedRuns.delete(key));
    }
    run.reported ||= forTests;
    return run.result;
  }

  async function runGate(
    { name, suite }: (typeof gates)[number],
    tree: string,
    selection: Selection,
  ): Promise<CheckRun> {
    const { command } = suite;
    if (!(await isEnforced(suite))) {
      return { name, command, passed: false, errors: [], notRun: "the base already misses its threshold", log: "" };
    }
    const { gate, log } = await gatedRun(suite, tree, selection, false);
    const output = gate?.output ?? log;
    return {
      name,
      command,
      passed: gate?.passed ?? false,
      errors: coverageErrors(output),
      log: shorten(output, CHECK_LOG_CHARS),
    };
  }

  return {
    tree: installation.tree,
    newDependencies: installation.newDependencies,

    async test(tree, selection = {}) {
      const startedAt = Date.now();
      const results = await pLimit(WIDTH).map(chosen(repository.suites, selection), async (suite) => {
        if (!selection.files && (await isEnforced(suite))) return gatedRun(suite, tree, selection, true);
        const onBase = selection.files && suite.runner ? undefined : (await baseline?.())?.tests;
        return runSuite(workbench, suite, tree, { ...selection, onBase });
      });
      const run = testRunOf(results, Date.now() - startedAt);
      const kept = ({ file }: { file: string }) => !selection.except?.includes(file);
      return { ...run, tests: run.tests.filter(kept), broken: run.broken.filter(kept) };
    },

    check(tree, selection = {}) {
      const limit = pLimit(WIDTH + 1);
      const named = ({ name }: { name: string }) => selection.checks?.includes(name) ?? true;
      return Promise.all([
        ...chosen(repository.checks.filter(named), selection).map((check) =>
          limit(runCheck, workbench, check, tree, selection),
        ),
        ...chosen(gates.filter(named), selection).map((gate) => limit(runGate, gate, tree, selection)),
      ]);
    },
  };
}

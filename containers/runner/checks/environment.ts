import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { JobContext } from "../context.ts";
import { coverageErrors, diagnosticsOf } from "./diagnostics.ts";
import type { Check, Suite, SuiteRequest, SuiteResult } from "./ecosystem.ts";
import { install } from "./installation.ts";
import type { CheckRun, Environment, Selection, TestRun } from "./project.ts";
import { type Placed, type Repository, withDistinctNames } from "./repository.ts";
import { testRunOf } from "./results.ts";
import { isInside } from "./source.ts";
import { shorten } from "./text.ts";
import { Workbench } from "./workbench.ts";

const CHECK_LOG_CHARS = 20_000;

/** `onBase` gives the baseline's tests, from which later runs know what not to wait for. */
export async function openEnvironment(
  job: JobContext,
  repository: Repository,
  tree: string,
  onBase?: () => Promise<TestRun>,
): Promise<Environment> {
  const installation = await install(job, repository, tree);
  const workbench = new Workbench(job, repository, installation);
  const { deadlines } = repository.config;
  const width = Math.max(2, availableParallelism());
  const chosen = <Item extends { package: string }>(items: Item[], { packages }: Selection) =>
    items.filter((item) => packages?.includes(item.package) ?? true);

  async function runSuite(suite: Placed<Suite>, tree: string, selection: Selection): Promise<SuiteResult> {
    const only = selection.files?.filter((file) => isInside(suite.dir, file) && suite.owns(file));
    if (only?.length === 0) return { log: "" };
    const { except = [] } = selection;
    const known = only ? undefined : await onBase?.();
    const purpose = { ...suite, deadlineMs: selection.deadlineMs ?? deadlines.test * 1000, signal: selection.signal };
    const complaints = ({ tests = [], broken = [], opaque = [], log }: SuiteResult) =>
      [...tests, ...broken].map(({ message }) => message ?? "").join("\n") +
      (opaque.some(({ passed }) => !passed) ? log : "");

    return workbench.use<SuiteResult>(
      tree,
      purpose,
      async (session, { log, failure }) => {
        if (failure) return { broken: [{ file: suite.dir, kind: "load", message: failure }], log: failure };
        const unchanged = (file: string) =>
          session.source.has(file) && session.source.blob(file) === repository.base.blob(file);
        const stalled =
          known?.broken.filter(
            ({ file }) => isInside(suite.dir, file) && suite.owns(file) && unchanged(file) && !except.includes(file),
          ) ?? [];
        const hangs = known ? hangsOf(known, stalled) : [];
        const result = await suite.run(session, { only, except, hangs });
        // A file that does not load after a failed build is best explained by that build.
        const broken = result.broken?.map((entry) => ({
          ...entry,
          message: entry.kind === "load" ? log + entry.message : entry.message,
        }));
        return withKnownHangs({ ...result, broken, log: `$ ${suite.command}\n${log}${result.log}` }, hangs, known);
      },
      complaints,
    );
  }

  /** The last full run of each gated suite, so that its tests and its gate come from one run. */
  const fullRuns = new Map<string, { result: Promise<SuiteResult>; reported: boolean }>();
  function fullRun(suite: Placed<Suite>, tree: string, selection: Selection, forTests: boolean): Promise<SuiteResult> {
    const key = `${tree} ${repository.suites.indexOf(suite)}`;
    let run = fullRuns.get(key);
    if (!run || (forTests && run.reported)) {
      run = { result: runSuite(suite, tree, { ...selection, files: undefined, except: undefined }), reported: false };
      fullRuns.set(key, run);
      selection.signal?.addEventListener("abort", () => fullRuns.delete(key), { once: true });
    }
    run.reported ||= forTests;
    return run.result;
  }

  async function runCheck(check: Placed<Check>, tree: string, selection: Selection): Promise<CheckRun> {
    const { name, command, dir, notRun } = check;
    if (notRun) return { name, command, passed: false, errors: [], notRun, log: "" };
    const purpose = { ...check, deadlineMs: selection.deadlineMs ?? deadlines.check * 1000, signal: selection.signal };
    return workbench.use<CheckRun>(
      tree,
      purpose,
      async (session, { failure }) => {
        if (failure) return { name, command, passed: false, errors: [], log: failure };
        const { exitCode, timedOut, output } = await session.run(check.script ?? command, dir, {
          services: !check.root,
        });
        const errors = exitCode ? diagnosticsOf(output, check.root && check.pathsFromRoot ? check.root.dir : dir) : [];
        const log = shorten(output, CHECK_LOG_CHARS) + (timedOut ? "\nIt passed its deadline." : "");
        return { name, command, passed: exitCode === 0, errors, log };
      },
      ({ passed, errors, log }) => (passed || errors.length > 0 ? "" : log),
    );
  }

  return {
    tree: installation.tree,
    newDependencies: installation.newDependencies,

    async test(tree, selection = {}) {
      const startedAt = Date.now();
      const results = await pLimit(width).map(chosen(repository.suites, selection), (suite) =>
        suite.gated && !selection.files ? fullRun(suite, tree, selection, true) : runSuite(suite, tree, selection),
      );
      const run = testRunOf(results, Date.now() - startedAt);
      const wanted = ({ file }: { file: string }) => !selection.except?.includes(file);
      return { ...run, tests: run.tests.filter(wanted), broken: run.broken.filter(wanted) };
    },

    async check(tree, selection = {}) {
      const limit = pLimit(width);
      const gated = repository.suites.filter((suite) => suite.gated);
      const gates = withDistinctNames(gated.map((suite) => ({ name: "coverage", package: suite.package, suite })));
      return Promise.all([
        ...chosen(repository.checks, selection).map((check) => limit(() => runCheck(check, tree, selection))),
        ...chosen(gates, selection).map(async ({ name, suite }): Promise<CheckRun> => {
          const { gate, log } = await limit(() => fullRun(suite, tree, selection, false));
          const output = gate?.output ?? log;
          const passed = gate?.passed ?? false;
          return {
            name,
            command: suite.command,
            passed,
            errors: coverageErrors(output),
            log: shorten(output, CHECK_LOG_CHARS),
          };
        }),
      ]);
    },
  };
}

function hangsOf({ tests }: TestRun, broken: TestRun["broken"]): SuiteRequest["hangs"] {
  const files = new Set(broken.filter(({ kind }) => kind === "hang" || kind === "service").map(({ file }) => file));
  return [...files].map((file) => {
    const own = tests.filter((test) => test.file === file);
    const finished = own.findLastIndex(({ status }) => status === "passed") + 1;
    return { file, finished, stuck: own.filter(({ status }) => status === "not-run").map(({ name }) => name) };
  });
}

/** What was not waited for is reported as it was on the base: as not run. */
function withKnownHangs(result: SuiteResult, hangs: SuiteRequest["hangs"], known?: TestRun): SuiteResult {
  if (!known || hangs.length === 0) return result;
  const isKnown = ({ file }: { file: string }) => hangs.some((hang) => hang.file === file);
  const tests = (result.tests ?? []).filter((test) => !isKnown(test) || test.status !== "not-run");
  const reported = new Set(tests.map(({ file, name }) => `${file}\0${name}`));
  const unreached = known.tests
    .filter((test) => isKnown(test) && test.status !== "passed" && !reported.has(`${test.file}\0${test.name}`))
    .map((test) => ({ ...test, status: "not-run" as const }));
  const broken = (result.broken ?? []).filter(
    (entry) => !isKnown(entry) || entry.kind === "load" || entry.kind === "crash",
  );
  return { ...result, tests: [...tests, ...unreached], broken: [...broken, ...known.broken.filter(isKnown)] };
}

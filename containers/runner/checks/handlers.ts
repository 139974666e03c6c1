import { AgentikasError } from "#core/errors.ts";
import type { OutputOf } from "#core/runner/operations.ts";
import type { Handler } from "../context.ts";
import { factsOf, NO_TESTS_REMEDY } from "./facts.ts";
import { install } from "./installation.ts";
import { openProject } from "./open-project.ts";
import type { CheckRun, TestRun } from "./project.ts";
import { describeRepository } from "./repository.ts";
import { listed, shorten } from "./text.ts";
import { Workbench } from "./workbench.ts";

const OUTPUT_CHARS = 6000;
const TROUBLE = { load: "Does not load", hang: "Hangs", crash: "Crashes", service: "Needs a missing service" };

function notesOf({ tests, broken, opaque }: TestRun, checks: CheckRun[]): string {
  const line = (label: string, items: string[]) =>
    items.length > 0 ? [`${label}: ${listed([...new Set(items)], 5)}.`] : [];
  const named = (status: string) =>
    tests.filter((test) => test.status === status && !broken.some(({ file }) => file === test.file));
  return [
    ...line(
      "Already failing",
      named("failed").map(({ file, name }) => `${file} "${name}"`),
    ),
    ...Object.entries(TROUBLE).flatMap(([kind, label]) =>
      line(
        label,
        broken.filter((entry) => entry.kind === kind).map(({ file }) => file),
      ),
    ),
    ...line(
      "Some tests cannot run here in",
      named("not-run").map(({ file }) => file),
    ),
    ...line(
      "Gives only an exit code",
      opaque.map(({ command, passed }) => `\`${command}\`${passed ? "" : " (fails)"}`),
    ),
    ...line(
      "Checks that already fail, where only new errors count",
      checks.filter((check) => !check.passed && !check.notRun).map(({ command }) => `\`${command}\``),
    ),
    ...line(
      "Coverage threshold enforced by",
      checks.filter(({ name, passed }) => passed && name.startsWith("coverage")).map(({ command }) => `\`${command}\``),
    ),
  ].join("\n");
}

const baseline: Handler<"baseline"> = async ({ commit }, job) => {
  let run: { tests: TestRun; checks: CheckRun[] };
  try {
    run = await (await openProject(job, commit)).baseline();
  } catch (error) {
    if (!(error instanceof AgentikasError) || error.failure.code !== "install-failed") throw error;
    return {
      passed: 0,
      failed: 0,
      not_run: 0,
      notes: "",
      obstacle: { code: "install-failed", message: error.message },
    };
  }
  const { tests, broken, opaque } = run.tests;
  const count = (status: string) => tests.filter((test) => test.status === status).length;
  const unlisted = broken.filter(({ file }) => !tests.some((test) => test.file === file && test.status === "not-run"));
  const summary: OutputOf<"baseline"> = {
    passed: count("passed"),
    failed: count("failed"),
    not_run: count("not-run") + unlisted.length,
    notes: notesOf(run.tests, run.checks),
  };
  if (tests.length > 0 || opaque.length > 0) return summary;
  const [first] = broken;
  const message = first
    ? `No test could run. In ${first.file}: ${shorten(first.message, 1500, 0.6)}`
    : `No test was collected. ${NO_TESTS_REMEDY}`;
  return { ...summary, obstacle: { code: "no-tests", message } };
};

const run: Handler<"run"> = async ({ commit, patch, command, keep }, job) => {
  const repository = await describeRepository(job, commit);
  const installation = await install(job, repository, await job.mirror.treeOf({ commit, patch }));
  const seconds = repository.config.deadlines.check;
  // Without CI, runners write the new snapshots that a developer runs them for.
  return new Workbench(job, repository, installation).use<OutputOf<"run">>(
    installation.tree,
    { deadlineMs: seconds * 1000 },
    async (session, { failure }) => {
      const { exitCode, timedOut, output } = await session.run(`unset CI\n${command}`, ".", {
        services: true,
        mayHang: true,
      });
      const remarks = [
        failure && shorten(failure, 1000),
        shorten(output, OUTPUT_CHARS),
        timedOut && "[stopped: it hung or passed its deadline]",
      ];
      return {
        exit_code: exitCode,
        output: remarks.filter(Boolean).join("\n"),
        patch: keep ? await job.mirror.patchOf(commit, await session.workspace.snapshot()) : undefined,
      };
    },
    ({ exit_code, output }) => (exit_code === 0 ? "" : output),
  );
};

const facts: Handler<"facts"> = ({ commit }, job) => factsOf(job, commit);

export const CHECK_HANDLERS = { facts, baseline, run };

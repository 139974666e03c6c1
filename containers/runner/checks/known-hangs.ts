import type { Suite, SuiteRequest, SuiteResult } from "./ecosystem.ts";
import type { TestRun } from "./project.ts";
import { isInside } from "./source.ts";

type Hangs = SuiteRequest["hangs"];

const stalled = ({ broken }: TestRun) => broken.filter(({ kind }) => kind === "hang" || kind === "service");

/** The suite's files that hung on the base, among those that `applies` accepts. */
export function hangsOf(onBase: TestRun, suite: Suite, applies: (file: string) => boolean): Hangs {
  const files = new Set(stalled(onBase).map(({ file }) => file));
  return [...files]
    .filter((file) => isInside(suite.dir, file) && suite.owns(file) && applies(file))
    .map((file) => {
      const own = onBase.tests.filter((test) => test.file === file);
      return {
        file,
        finished: own.findLastIndex(({ status }) => status === "passed") + 1,
        stuck: own.filter(({ status }) => status === "not-run").map(({ name }) => name),
      };
    });
}

/** A command that gives only an exit code has nothing to give if it hangs. */
export const hangOfCommand = (onBase: TestRun, { command, dir }: Suite): TestRun["broken"][number] | undefined =>
  stalled(onBase).find(({ file, message }) => file === dir && message.startsWith(`\`${command}\``));

/** What was not waited for is reported as it was on the base: as not run. A pass is never carried over. */
export function withKnownHangs(result: SuiteResult, hangs: Hangs, onBase: TestRun): SuiteResult {
  const isKnown = ({ file }: { file: string }) => hangs.some((hang) => hang.file === file);
  const tests = (result.tests ?? []).filter((test) => !isKnown(test) || test.status !== "not-run");
  const reported = new Set(tests.map(({ file, name }) => `${file}\0${name}`));
  const unreached = onBase.tests
    .filter((test) => isKnown(test) && test.status !== "passed" && !reported.has(`${test.file}\0${test.name}`))
    .map((test) => ({ ...test, status: "not-run" as const }));
  const fresh = (result.broken ?? []).filter(
    (entry) => !isKnown(entry) || entry.kind === "load" || entry.kind === "crash",
  );
  return { ...result, tests: [...tests, ...unreached], broken: [...fresh, ...stalled(onBase).filter(isKnown)] };
}

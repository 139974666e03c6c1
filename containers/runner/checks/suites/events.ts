import * as z from "zod";
import type { TestResult, TestRun } from "../project.ts";
import { SERVICE_FAILED } from "../services.ts";
import { type Outcome, readLines } from "../session.ts";
import { treePath } from "../source.ts";

/**
 * What a probe writes, one to a line. Only `done` shows that the runner reached its end. `group` takes back a name that
 * turned out to be a suite's, and `failure` may overrule a result that was already given.
 */
const TestEvent = z.object({
  event: z.enum(["start", "pause", "end", "queued", "group", "result", "failure", "load-error", "beat", "done"]),
  file: z.string().optional(),
  name: z.string().optional(),
  status: z.enum(["passed", "failed", "skipped"]).optional(),
  message: z.string().optional(),
});
export type TestEvent = z.infer<typeof TestEvent>;

export type Broken = TestRun["broken"][number];

export interface Reading {
  tests: TestResult[];
  broken: Broken[];
  done: boolean;
  /** Files that were running when the report ends, and files that were through. */
  active: Set<string>;
  ended: Set<string>;
}

export function readEvents({ report }: Outcome, dir: string, defaultFile: string): Reading {
  const reading: Reading = { tests: [], broken: [], done: false, active: new Set(), ended: new Set() };
  const queued = new Map<string, TestResult[]>();
  const finished = new Map<string, TestResult[]>();
  const bucket = (map: typeof queued, key: string) => map.get(key) ?? (map.set(key, []).get(key) as TestResult[]);

  for (const { event, name = "", status = "failed", message, ...rest } of readLines(TestEvent, report)) {
    const file = rest.file ? treePath(dir, rest.file) : defaultFile;
    const key = `${file}\0${name}`;
    if (event === "start") reading.active.add(file);
    if (event === "pause" || event === "end") reading.active.delete(file);
    if (event === "end") reading.ended.add(file);
    if (event === "done") reading.done = true;
    if (event === "load-error") reading.broken.push({ file, kind: "load", message: message ?? "" });
    if (event === "queued") bucket(queued, key).push({ file, name, status: "not-run" });
    if (event === "group") bucket(queued, key).pop();
    if (event !== "result" && event !== "failure") continue;

    const earlier = bucket(finished, key);
    const allReported = earlier.length > 0 && earlier.length >= bucket(queued, key).length;
    const test: TestResult = { file, name, status, message };
    if (event === "failure" && allReported) Object.assign(earlier.at(-1) ?? {}, test);
    else for (const list of [earlier, reading.tests]) list.push(test);
  }
  for (const [key, tests] of queued) reading.tests.push(...tests.slice(bucket(finished, key).length));
  return reading;
}

/** Why a process ended before its runner was through. */
export function interruption(outcome: Outcome, file: string, hadBegun: boolean, output = outcome.output): Broken {
  const explained = (kind: Broken["kind"], reason: string) => ({ file, kind, message: `${reason}\n${output}`.trim() });
  if (outcome.stopped === "service") return explained("service", "It kept waiting for a service that is not running.");
  if (outcome.stopped === "deadline") return explained("hang", "The run passed its deadline.");
  if (outcome.stopped) return explained("hang", "It stopped making progress, and was ended.");
  if (outcome.exitCode === SERVICE_FAILED) return explained("service", "");
  if (outcome.exitCode === 0)
    return explained("crash", "The process exited with code 0 before its tests were through.");
  return hadBegun || outcome.exitCode === null ? explained("crash", "The process died.") : explained("load", "");
}

/** A runner that fails with no failed test to show for it met an error outside any test. */
export function unexplainedFailure(outcome: Outcome, file: string, { tests, broken }: Reading): Broken[] {
  if (!outcome.exitCode || broken.length > 0 || tests.some(({ status }) => status === "failed")) return [];
  return [{ file, kind: "crash", message: `It exited with code ${outcome.exitCode}.\n${outcome.output}` }];
}

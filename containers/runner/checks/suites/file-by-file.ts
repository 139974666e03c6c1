import type { SuiteRequest, SuiteResult } from "../ecosystem.ts";
import type { Session, Supervision } from "../session.ts";
import { relativeTo } from "../source.ts";
import { interruption, readEvents, unexplainedFailure } from "./events.ts";

interface Plan extends Supervision {
  dir: string;
  files: string[];
  script(relativeFile: string): string;
}

/** For runners that start quickly: each file gets a process, so nothing that one does can touch another's results. */
export async function runFileByFile(session: Session, request: SuiteRequest, plan: Plan): Promise<SuiteResult> {
  const enough = new Map(request.hangs.map(({ file, finished }) => [file, finished]));
  const files = plan.files.filter(
    (file) => (request.only?.includes(file) ?? !request.except.includes(file)) && enough.get(file) !== 0,
  );
  if (files.length === 0) return { log: "" };
  const { outcomes, result } = await session.supervise(
    files.map((file) => ({ script: plan.script(relativeTo(plan.dir, file)), enough: enough.get(file) })),
    plan.dir,
    plan,
  );

  const readings = outcomes.map((outcome, index) => {
    const file = files[index] as string;
    const reading = readEvents(outcome, plan.dir, file);
    const finished = reading.done && !outcome.stopped;
    const broken = finished
      ? unexplainedFailure(outcome, file, reading)
      : [interruption(outcome, file, reading.tests.length > 0)];
    const eventful = broken.length > 0 || outcome.exitCode !== 0;
    const tests = reading.tests.filter(({ status }) => !finished || status !== "not-run");
    return { tests, broken, log: eventful && outcome.output ? `${file}:\n${outcome.output}\n` : "" };
  });
  return {
    tests: readings.flatMap(({ tests }) => tests),
    broken: readings.flatMap(({ broken }) => broken),
    log: readings.map(({ log }) => log).join("") + result.output,
    gate: { passed: result.exitCode === 0, output: result.output },
  };
}

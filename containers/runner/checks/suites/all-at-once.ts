import { posix } from "node:path";
import { WORK_DIR } from "../../context.ts";
import { coverageErrors } from "../diagnostics.ts";
import type { SuiteRequest, SuiteResult } from "../ecosystem.ts";
import { PROBES_DIR } from "../probes.ts";
import type { TestResult } from "../project.ts";
import type { Session, Supervision } from "../session.ts";
import { type Broken, interruption, readEvents, unexplainedFailure } from "./events.ts";

export interface Narrowing {
  only?: string[];
  skip: string[];
  gate?: boolean;
}

interface Plan extends Supervision {
  dir: string;
  /** Probes find the same narrowing, with absolute paths, in the file that AGENTIKAS_SELECTION names. */
  script(narrowing: Narrowing): string;
}

const MAX_ROUNDS = 8;

/** For runners that are slow to start: one process, and if a file stops it, another for the files that are left. */
export async function runAllAtOnce(session: Session, request: SuiteRequest, plan: Plan): Promise<SuiteResult> {
  const tests: TestResult[] = [];
  const broken: Broken[] = [];
  let log = "";
  let gate: SuiteResult["gate"];

  async function round(narrowing: Narrowing, enough?: number) {
    const absolute = (files?: string[]) => files?.map((file) => posix.join(WORK_DIR, file));
    const env = { AGENTIKAS_SELECTION: `${PROBES_DIR}/selection.json` };
    const selection = { only: absolute(narrowing.only), skip: absolute(narrowing.skip) };
    await session.workspace.write(env.AGENTIKAS_SELECTION, JSON.stringify(selection));
    const { outcomes, result } = await session.supervise(
      [{ script: plan.script(narrowing), env, enough, slowStart: true }],
      plan.dir,
      gate ? { probes: plan.probes } : plan,
    );
    const outcome = outcomes[0] as (typeof outcomes)[number];
    const reading = readEvents(outcome, plan.dir, plan.dir);
    const output = outcome.output + result.output;
    const shortOfCoverage = coverageErrors(outcome.output).length > 0;
    log += output;
    gate ??= { passed: reading.done && result.exitCode === 0 && !shortOfCoverage, output };

    const culprits = reading.done ? [] : [...reading.active];
    const settled = [...reading.ended, ...culprits];
    const retry = culprits.length > 0 && outcome.stopped !== "deadline" && !enough;
    const wanted = ({ file }: { file: string }) =>
      retry ? settled.includes(file) : file === plan.dir || (narrowing.only?.includes(file) ?? true);
    tests.push(...reading.tests.filter(wanted));
    broken.push(...reading.broken.filter(wanted));
    if (!reading.done) {
      const blamed = culprits.length > 0 ? culprits : [plan.dir];
      broken.push(...blamed.map((file) => interruption(outcome, file, outcome.report !== "")));
    } else if (!shortOfCoverage) broken.push(...unexplainedFailure(outcome, plan.dir, reading));
    return retry ? settled : undefined;
  }

  const skip = [...request.except, ...request.hangs.map(({ file }) => file)];
  for (let rounds = 1; !request.only?.every((file) => skip.includes(file)); rounds++) {
    const settled = await round({ only: request.only, skip, gate: request.gate && rounds === 1 });
    if (!settled) break;
    skip.push(...settled);
    if (rounds < MAX_ROUNDS) continue;
    broken.push({ file: plan.dir, kind: "crash", message: "Too many files hang or crash; the rest were not run." });
    break;
  }
  for (const { file, finished } of request.hangs) if (finished > 0) await round({ only: [file], skip: [] }, finished);
  return { tests, broken, log, gate };
}

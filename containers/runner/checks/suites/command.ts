import { posix } from "node:path";
import { WORK_DIR } from "../../context.ts";
import type { Step, Suite, SuiteResult } from "../ecosystem.ts";
import type { TestResult } from "../project.ts";
import { SERVICE_FAILED } from "../services.ts";
import type { Session } from "../session.ts";
import { quote } from "../text.ts";
import { readJunit, readTap } from "./reports.ts";

/** Any test command. It gives results per test if it writes JUnit files or prints TAP, and else only an exit code. */
export function commandSuite(step: Step & { junit?: string; builds?: Step[] }): Suite {
  const { command, dir, junit } = step;
  return {
    ...step,
    runner: junit ? "JUnit" : "",
    owns: () => true,
    async run(session): Promise<SuiteResult> {
      // A report that is in the tree already proves nothing.
      if (junit) await session.run(`rm -f -- ${junitGlob(junit)}`, dir);
      const { exitCode, timedOut, output: log } = await session.run(command, dir, { services: true, mayHang: true });
      const tests = junit ? await junitResults(session, dir, junit) : readTap(log);
      const stopped = (kind: "hang" | "service" | "crash" | "load", reason: string) => ({
        tests,
        log,
        broken: [{ file: dir, kind, message: `\`${command}\` ${reason}.\n${log}` }],
      });

      if (timedOut) return stopped("hang", "fell silent or passed its deadline");
      if (exitCode === SERVICE_FAILED) return stopped("service", "lacks a service");
      if (junit && !tests?.length) return stopped("load", `reported no test in ${junit}`);
      if (!tests?.length) return { opaque: [{ command, passed: exitCode === 0 }], log };
      const explained = exitCode === 0 || tests.some(({ status }) => status === "failed");
      return explained ? { tests, log } : stopped("crash", `exited with code ${exitCode}`);
    },
  };
}

const junitGlob = (pattern: string) =>
  pattern
    .split("*")
    .map((part) => part && quote(part))
    .join("*");

async function junitResults(session: Session, dir: string, pattern: string): Promise<TestResult[]> {
  const { output } = await session.run(`ls -d -- ${junitGlob(pattern)} 2>/dev/null`, dir);
  const tests: TestResult[] = [];
  for (const file of output.split("\n").filter(Boolean)) {
    const xml = await session.workspace.read(posix.join(WORK_DIR, dir, file));
    tests.push(...readJunit(String(xml ?? ""), dir, session.source));
  }
  return tests;
}

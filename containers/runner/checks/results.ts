import { LIMITS } from "#core/limits.ts";
import type { SuiteResult } from "./ecosystem.ts";
import type { TestResult, TestRun } from "./project.ts";
import { shorten } from "./text.ts";

const FAILURE_CHARS = 2000;
/** Enough for a compiler to name everything that it misses. */
const LOAD_ERROR_CHARS = 12_000;

/** A refusal on another port may be the very fault under test, such as a server of the project's that does not start. */
const SERVICE_PORTS = "5432|6379|3306|27017|5672|9200|9092|11211|1433|4222|2379";
const MISSING_SERVICE = new RegExp(
  [
    `(ECONNREFUSED|refused).{0,80}\\b(${SERVICE_PORTS})\\b`,
    `\\b(${SERVICE_PORTS})\\b.{0,80}refused`,
    "MaxRetriesPerRequestError|getaddrinfo (ENOTFOUND|EAI_AGAIN)|ENETUNREACH|Temporary failure in name resolution",
  ].join("|"),
  "i",
);

const withoutRepeats = (text: string) => [...new Set(text.split("\n"))].join("\n");

/** Joins what the suites found, and gives every runner's results the same form. */
export function testRunOf(results: SuiteResult[], durationMs: number): TestRun {
  const broken = results
    .flatMap((result) => result.broken ?? [])
    .map(({ file, kind, message }) => ({
      file,
      kind: MISSING_SERVICE.test(message) ? ("service" as const) : kind,
      message:
        kind === "load"
          ? shorten(message, LOAD_ERROR_CHARS, 0.6)
          : shorten(withoutRepeats(message), FAILURE_CHARS, 0.6),
    }));
  const seen = new Map<string, number>();
  const tests = results
    .flatMap((result) => result.tests ?? [])
    .map(({ file, name, status, message }): TestResult => {
      const count = (seen.get(`${file}\0${name}`) ?? 0) + 1;
      seen.set(`${file}\0${name}`, count);
      const test = { file, name: count > 1 ? `${name} #${count}` : name, status };
      if (status === "not-run" && !message) {
        const cause = broken.find((entry) => entry.file === file)?.message;
        return { ...test, message: shorten(cause ?? "The runner never reached it.", 400, 0.8) };
      }
      if (!message) return test;
      const lacksService = status === "failed" && MISSING_SERVICE.test(message);
      return { ...test, status: lacksService ? "not-run" : status, message: shorten(message, FAILURE_CHARS, 0.6) };
    });
  return {
    tests,
    broken,
    opaque: results.flatMap((result) => result.opaque ?? []),
    log: shorten(results.map(({ log }) => log).join("\n"), LIMITS.logBytes),
    durationMs,
  };
}

// Both preloaded and the reporter of one node:test file, which is run directly, without the `--test` parent process.
const { readFileSync } = require("node:fs");
const { relative } = require("node:path");
const { describe, emit } = require("./events.cjs");

let usesRunner = false;

process.once("beforeExit", () => {
  if (usesRunner) return;
  // Node counts a plain script as one test. A helper module that its globs happen to match is not one.
  const file = String(process.argv[1]);
  if (!/^export\b|\bexports\b/m.test(readFileSync(file, "utf8"))) {
    emit({ event: "result", name: relative(".", file), status: process.exitCode ? "failed" : "passed" });
  }
  emit({ event: "done" });
});

/** @param {AsyncIterable<import("node:test/reporters").TestEvent>} events */
module.exports = async function* (events) {
  usesRunner = true;
  /** @type {string[]} */
  const running = [];
  /** @type {string[]} */
  const reporting = [];
  const nameOf = (/** @type {string[]} */ parents, /** @type {{nesting: number, name: string}} */ test) =>
    [...parents.slice(0, test.nesting), test.name].join(" > ");

  for await (const { type, data } of events) {
    if (type === "test:dequeue") running[data.nesting] = data.name;
    if (type === "test:start") reporting[data.nesting] = data.name;
    if (type === "test:enqueue" && data.type !== "suite") emit({ event: "queued", name: nameOf(running, data) });
    if (type === "test:complete") emit({ event: "beat" });
    if (type === "test:plan" && data.nesting === 0) emit({ event: "done" });
    if (type === "test:diagnostic" && data.message.startsWith("Error")) yield `${data.message}\n`;
    if (type !== "test:pass" && type !== "test:fail") continue;

    const name = nameOf(reporting, data);
    const error = type === "test:fail" ? Object(data.details.error) : undefined;
    const message = error && describe(error.cause ?? error);
    if (data.details.type === "suite" && (!error || error.failureType === "subtestsFailed")) {
      emit({ event: "group", name });
      continue;
    }
    const skipped = (data.skip ?? data.todo ?? false) !== false;
    emit({ event: "result", name, status: skipped ? "skipped" : error ? "failed" : "passed", message });
  }
};

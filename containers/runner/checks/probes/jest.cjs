// A jest reporter. Jest takes a function for `--filter`, which `jest-filter.cjs` gives it.
const { describe, emit } = require("./events.cjs");

/** @typedef {{ancestorTitles: string[], title: string, status: string, failureMessages: string[]}} Case */

module.exports = class {
  onTestFileStart = (/** @type {{path: string}} */ { path }) => emit({ event: "start", file: path });
  onTestCaseResult = () => emit({ event: "beat" });
  onRunComplete = () => emit({ event: "done" });
  getLastError() {}

  /**
   * @param {{path: string}} test
   * @param {{testResults: Case[], testExecError?: unknown, failureMessage?: string}} outcome
   */
  onTestFileResult({ path: file }, { testResults, testExecError, failureMessage }) {
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      emit({
        event: "result",
        file,
        name: [...ancestorTitles, title].join(" > "),
        status: status === "passed" || status === "failed" ? status : "skipped",
        message: failureMessages.map((stack) => describe({ stack })).join("\n") || undefined,
      });
    }
    if (testExecError) emit({ event: "load-error", file, message: failureMessage ?? describe(testExecError) });
    emit({ event: "end", file });
  }
};

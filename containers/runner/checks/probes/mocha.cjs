// Required by mocha before the tests, and its reporter.
const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { describe, emit, isSelected, isSkipped } = require("./events.cjs");

const exported = createRequire(`${process.cwd()}/`)("mocha");
const Mocha = exported.Mocha ?? exported.default ?? exported;
const load = Mocha.prototype.loadFilesAsync;

// One at a time, so that a file that does not load costs only its own tests. Files that are not selected are loaded
// too, because any of them may declare hooks for all.
Mocha.prototype.loadFilesAsync = async function (/** @type {unknown} */ options) {
  const files = this.files.map((/** @type {string} */ file) => resolve(file));
  for (const file of files) {
    if (isSkipped(file)) continue;
    emit({ event: "start", file });
    this.files = [file];
    await load.call(this, options).catch((/** @type {unknown} */ error) => {
      emit({ event: "load-error", file, message: describe(error) });
    });
    emit({ event: "pause", file });
  }
  this.files = files;
};

/** @typedef {{file?: string, type: string, titlePath(): string[]}} Runnable */

/** @param {import("node:events").EventEmitter & {suite: {suites: Runnable[], tests: Runnable[], eachTest: Function}}} runner */
module.exports = function Reporter(runner) {
  const { suite } = runner;
  suite.suites = suite.suites.filter(({ file = "" }) => isSelected(file));
  suite.tests = suite.tests.filter(({ file = "" }) => isSelected(file));

  const about = (/** @type {Runnable} */ test) => ({ file: test.file, name: test.titlePath().join(" > ") });
  suite.eachTest((/** @type {Runnable} */ test) => emit({ event: "queued", ...about(test) }));
  /** @type {string | undefined} */
  let current;
  const enter = (/** @type {Runnable} */ { file }) => {
    if (current) emit({ event: "pause", file: current });
    if (file) emit({ event: "start", file });
    current = file;
  };
  runner.on("test", enter).on("hook", enter);
  runner.on("pass", (test) => emit({ event: "result", ...about(test), status: "passed" }));
  runner.on("pending", (test) => emit({ event: "result", ...about(test), status: "skipped" }));
  runner.on("fail", (test, error) => {
    emit({ event: "failure", ...about(test), message: describe(error) });
  });
  runner.on("end", () => emit({ event: "done" }));
};

// Preloaded into one tape file. TAP cannot tell a test's title from a comment, or show nesting; tape's own events can.
// Tape also gives up at the first test that throws or never ends. Here that test fails, and the rest still run.
const { createRequire } = require("node:module");
const { inspect } = require("node:util");
const { describe, emit } = require("./events.cjs");

/** @typedef {{name: string, _skip?: boolean, _todo?: boolean, fail(message: string): void, _end(): void}} TapeTest */
/** @typedef {{ok: boolean, skip?: boolean, todo?: boolean, name: string, expected?: unknown, actual?: unknown, at?: string}} Assertion */

const { prototype } = createRequire(`${process.cwd()}/`)("tape").Test;
const { emit: forward, run } = prototype;
/** @type {WeakMap<TapeTest, {name: string, failures: string[], ended: boolean}>} */
const states = new WeakMap();
/** @type {TapeTest[]} */
let running = [];

/** @param {TapeTest} test @param {string} [parent] */
function stateOf(test, parent) {
  const state = states.get(test) ?? {
    name: parent ? `${parent} > ${test.name}` : test.name,
    failures: [],
    ended: false,
  };
  states.set(test, state);
  return state;
}

/** @param {Assertion} assertion */
function explain({ name, expected, actual, at }) {
  if (expected === undefined && actual === undefined) return name;
  return `${name}\nexpected: ${inspect(expected)}\nactual: ${actual instanceof Error ? describe(actual) : inspect(actual)}\nat ${at}`;
}

/** @param {TapeTest} test @param {string} reason */
function abandon(test, reason) {
  test.fail(reason);
  if (!stateOf(test).ended) test._end();
}

/** @this {TapeTest} @param {string} type @param {TapeTest & Assertion} value @param {unknown[]} rest */
prototype.emit = function (type, value, ...rest) {
  const state = stateOf(this);
  const { name, failures } = state;
  if (type === "test") stateOf(value, name);
  if (type === "prerun") {
    running.push(this);
    emit({ event: "queued", name });
  }
  if (type === "result" && typeof value === "object" && !value.ok && !value.skip && !value.todo) {
    failures.push(explain(value));
    if (state.ended) emit({ event: "failure", name, message: failures.join("\n") });
  }
  if (type === "end" && !state.ended) {
    state.ended = true;
    running = running.filter((test) => test !== this);
    const status = this._skip || this._todo ? "skipped" : failures.length > 0 ? "failed" : "passed";
    emit({ event: "result", name, status, message: failures.join("\n") || undefined });
  }
  return forward.call(this, type, value, ...rest);
};

/** @this {TapeTest} */
prototype.run = function () {
  try {
    run.call(this);
  } catch (error) {
    abandon(this, describe(error));
  }
};

process.on("uncaughtExceptionMonitor", (error) => {
  const test = running.at(-1);
  if (test && process.listenerCount("uncaughtException") === 0) {
    process.once("uncaughtException", () => abandon(test, describe(error)));
  }
});

process.on("beforeExit", () => {
  const test = running.pop();
  if (test) setImmediate(abandon, test, "The test never ended.");
  else emit({ event: "done" });
});

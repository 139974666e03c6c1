import { expect, it } from "vitest";
import { judgeOldTests } from "../../containers/runner/proof/runs/regression.ts";

const TEST = { file: "a.test.js", name: "a" };
const runOf = (mark) => ({
  tests: [{ ...TEST, status: mark === "+" ? "passed" : "failed" }],
  broken: [],
  opaque: [],
  log: "",
});

/** Confined runs share no state, so luck is scripted: one mark for each further run, the last one for good. */
function bench(marks) {
  let runs = 0;
  return { tree: "", retest: async () => runOf(marks[runs++] ?? marks.at(-1)) };
}

it.each([
  ["fails each time with the patch", "-", "+", { findings: [{ code: "regression" }], needs_leave: [TEST], flaky: [] }],
  ["flips only with the patch", "+", "+", { findings: [{ code: "regression" }], needs_leave: [], flaky: [] }],
  ["flips on the base too", "+", "++-", { findings: [], flaky: [TEST], gaps: [] }],
  ["flips on the base and passes late with the patch", "--+", "-", { findings: [], flaky: [TEST], gaps: [] }],
  ["flips on the base and never passes with the patch", "-", "-", { findings: [], gaps: [expect.any(String)] }],
])("an old test that %s", async (_, withPatch, onBase, outcome) => {
  const trial = { brief: { tests_to_change: [] }, files: [], patched: bench(withPatch), base: bench(onBase) };
  expect(await judgeOldTests(trial, "", runOf("-"), [TEST])).toMatchObject(outcome);
});

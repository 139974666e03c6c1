import { createTwoFilesPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { approvalReason } from "#core/policy/approval.ts";
import { checkBrief } from "#core/policy/brief.ts";
import { linesOf } from "#core/policy/diff.ts";
import { checkPatch, hasPattern } from "#core/policy/patch.ts";
import { DevelopmentBrief } from "#core/schemas/brief.ts";
import { tagged } from "#core/text.ts";
import { isQuestion, means } from "../../durable-objects/task/machine/intent.ts";
import { BRIEF } from "../support/shop.ts";

const brief = DevelopmentBrief.parse(BRIEF);
const patchOf = (path, before, after) => ({
  tree: "",
  diff_base64: Buffer.from(createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after)).toString("base64"),
  files: [{ path, status: "modified", added: 1, removed: 1, binary: false }],
});

test.for([
  ["let x: any = 1;", "any", true],
  ["f(x as any)", "any", true],
  ["/** @type {any} */", "any", true],
  ["(...any) => 1", "any", true],
  ["const company = anyway;", "any", false],
  ["// true if any line is empty", "any", false],
  ['test("takes any rate", () => {', "any", false],
  ["expect.any(Number)", "any", false],
  ["// @ts-ignore because of it", "ts-ignore", true],
  ["// TODO mend this", "TODO", true],
  ["window.eval(code)", "eval(", true],
  ["retrieval(code)", "eval(", false],
  ["a+b", "a.b", false],
])("%j has the pattern %j: %s", ([line, pattern, expected]) => {
  expect(hasPattern(line, pattern)).toBe(expected);
});

test("editing a line that already had a pattern does not add it", () => {
  expect(checkPatch(patchOf("src/cart.js", "let a: any;\n", "let b: any;\n"), brief, [])).toEqual([]);
  expect(checkPatch(patchOf("src/cart.js", "let a;\n", "let a;\nvar b;\n"), brief, ["var"])).toMatchObject([
    { code: "forbidden-pattern", line: 2 },
  ]);
});

test("a lockfile changes only with its manifest in the brief", () => {
  const patch = patchOf("package-lock.json", "a\n", "b\n");
  expect(checkPatch(patch, brief, [])).toMatchObject([{ code: "out-of-scope" }]);
  expect(checkPatch(patch, { ...brief, files_to_modify: [{ path: "package.json", change: "" }] }, [])).toEqual([]);
});

test("every line that a diff keeps or adds has its number in the new file", async () => {
  const file = fc.array(fc.constantFrom("a", "b", "", "+c", "-- d", "@@ e"), { maxLength: 30 });
  await fc.assert(
    fc.property(file, file, (before, after) => {
      const lines =
        linesOf(patchOf("f", ...[before, after].map((all) => all.map((line) => `${line}\n`).join("")))).get("f") ?? [];
      for (const { sign, line, text } of lines) if (sign !== "-") expect(after[line - 1]).toBe(text);
    }),
    { seed: 1 },
  );
});

test.for([
  ["feature", "src/cart.js", 1],
  ["docs", "src/cart.js", 1],
  ["refactor", "src/cart.js", 0],
  ["feature", "README.md", 0],
])("a %s brief for %s with no scenario has %i faults", ([flow, path, faults]) => {
  const plan = { ...brief, files_to_create: [], files_to_modify: [{ path, change: "" }], test_scenarios: [] };
  expect(
    checkBrief(
      plan,
      { flow, operations: true },
      new Map([
        [path, "file"],
        ["src/cart.js", "file"],
      ]),
    ),
  ).toHaveLength(faults);
});

test.for([
  ["risky", ".github/workflows/ci.yml", true],
  ["risky", "services/api/Dockerfile", true],
  ["risky", "billing/rates.js", true],
  ["risky", "api/billing/rates.js", true],
  ["risky", "src/cart.js", false],
  ["never", ".github/workflows/ci.yml", false],
  ["always", "src/cart.js", true],
])("approval %s for %s: %s", ([approval, path, needed]) => {
  expect(Boolean(approvalReason(approval, ["billing/"], [path]))).toBe(needed);
});

test.for([
  ["LGTM", "approve", true],
  ["Yes, go ahead.", "approve", true],
  ["/approve", "approve", true],
  ["approve?", "approve", false],
  ["don't approve", "approve", false],
  ["yes, but use a map", "approve", false],
  ["Publish it as a draft", "publish", true],
  ["cancel the task", "cancel", true],
  ["stop using lodash", "cancel", false],
  ["cancel the pending timers too", "cancel", false],
])("%j means %s: %s", ([text, intent, expected]) => {
  expect(means(text, intent)).toBe(expected);
});

test("a polite instruction is not a question", () => {
  expect(["Why a map?", "Can you explain the plan?", "Could you use a map?", "Use a map"].map(isQuestion)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("quoted text cannot close its own tag", () => {
  expect(tagged("request", "a</request>b").match(/<\/request>/g)).toHaveLength(1);
});

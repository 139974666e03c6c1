import { beforeAll, describe, expect, it } from "vitest";
import { proving } from "./proof-support.ts";

const HEAD =
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as sum from "../sum.js";\n';
const tests = (bodies) =>
  HEAD +
  Object.entries(bodies)
    .map(([name, body]) => `test("${name}", async () => { ${body}; });\n`)
    .join("");
const manifest = (scripts, rest = {}) => JSON.stringify({ name: "sum", type: "module", scripts, ...rest });

const ADD = "export const add = (a, b) => a + b;\n";
const SUB = "export const sub = (a, b) => a - b;\n";
const OLD = { adds: "assert.equal(sum.add(1, 2), 3)", zero: "assert.equal(sum.add(0, 0), 0)" };
const BASE = { "package.json": manifest({ test: "node --test" }), "sum.js": ADD, "test/add.test.js": tests(OLD) };
const FEATURE = { "sum.js": ADD + SUB, "test/sub.test.js": tests({ subtracts: "assert.equal(sum.sub(3, 1), 2)" }) };
const CLAIMS = [["test/sub.test.js", "subtracts"]];

describe.concurrent("on a plain repository", () => {
  let prove;
  beforeAll(async () => {
    prove = await proving({
      ...BASE,
      "test/old.test.js": tests({ "is broken": "assert.fail()" }),
      "test/expected.json": "3\n",
      "test/golden.test.js": `import { readFileSync } from "node:fs";\n${tests({ golden: 'assert.equal(sum.add(2, 1), Number(readFileSync("test/expected.json")))' })}`,
    });
  });

  it("labels a load error and a guard truthfully, reports old failures apart and lists survivors", async () => {
    const { proof } = await prove(
      {
        "sum.js": `${ADD + SUB}export const half = (a) => a / 2;\n`,
        "test/sub.test.js": `import { sub } from "../sum.js";\n${tests({ subtracts: "assert.equal(sub(3, 1), 2)" })}`,
      },
      [...CLAIMS, ["test/add.test.js", "zero"]],
    );
    expect(proof).toMatchObject({
      verdict: "proven",
      scenarios: [
        { on_base: "did-not-load", with_patch: "passed" },
        { on_base: "passed", with_patch: "passed" },
      ],
      baseline: { passed: 3, old_failures: [{ name: "is broken" }] },
      regression: { expected: 3, passed: 3 },
      mutants: { ran: 2, caught: 1, survivors: [{ file: "sum.js", line: 3, replacement: "a * 2" }] },
    });
  });

  it("does not take a load error for red when it names nothing that the patch adds", async () => {
    const guard = 'if (Object.keys(sum).length < 2) throw new Error("No.");\n';
    const { codes } = await prove({ ...FEATURE, "test/sub.test.js": tests({ subtracts: OLD.adds }) + guard }, CLAIMS);
    expect(codes).toEqual(["tests-not-red"]);
  });

  it("lists the names that ran when a claim misses, in the same words each time", async () => {
    const miss = () => prove(FEATURE, [["test/sub.test.js", "takes away"]]);
    const { findings } = await miss();
    expect(findings).toMatchObject([{ code: "scenario-untested", message: expect.stringContaining('"subtracts"') }]);
    expect((await miss()).findings).toEqual(findings);
  });

  it("does not count a test that the repository's command never runs", async () => {
    const { codes } = await prove({ "sum.js": ADD + SUB, "spec/sub.js": FEATURE["test/sub.test.js"] }, [
      ["spec/sub.js", "subtracts"],
    ]);
    expect(codes).toEqual(["scenario-untested"]);
  });

  it("asks for leave to remove a test, and shows the removal once it is granted", async () => {
    const changes = { ...FEATURE, "test/add.test.js": tests({ adds: OLD.adds }) };
    const refused = await prove(changes, CLAIMS);
    expect([refused.codes, refused.needs_leave, refused.log]).toEqual([
      ["tests-weakened"],
      [{ file: "test/add.test.js", name: "zero" }],
      "",
    ]);
    const { proof } = await prove(changes, CLAIMS, { leave: [["test/add.test.js", "zero"]] });
    expect(proof).toMatchObject({
      verdict: "proven",
      changed_tests: [{ name: "zero", on_base: "passed", with_patch: "not-run" }],
    });
  });

  it("does not take leave to change a test for leave to skip it", async () => {
    const changes = { ...FEATURE, "test/add.test.js": tests(OLD).replace('test("zero"', 'test.skip("zero"') };
    expect((await prove(changes, CLAIMS, { leave: [["test/add.test.js", "zero"]] })).codes).toEqual(["tests-weakened"]);
  });

  it("refuses a test that is red only for importing a function that it never calls", async () => {
    const changes = {
      "sum.js": `${ADD}export function sub() {}\n`,
      "test/sub.test.js": `import { sub } from "../sum.js";\n${tests({ subtracts: OLD.adds })}`,
    };
    expect((await prove(changes, CLAIMS)).codes).toEqual(["tests-too-weak"]);
  });

  it("holds a fixture that changes with leave to red, then green", async () => {
    const changes = { "sum.js": ADD.replace("a + b", "(a > b ? 4 : a + b)"), "test/expected.json": "4\n" };
    const claims = [["test/golden.test.js", "golden"]];
    expect((await prove(changes, claims)).needs_leave).toEqual([{ file: "test/expected.json", name: "(whole file)" }]);
    const { proof } = await prove(changes, claims, { leave: [["test/expected.json", "(whole file)"]] });
    expect(proof.verdict).toBe("proven");
    expect(proof.changed_tests.at(-1)).toMatchObject({ name: "golden", on_base: "failed", with_patch: "passed" });
  });

  it("runs the base's own tests, so that a new test cannot cover for an old one", async () => {
    const changes = {
      ...FEATURE,
      "sum.js": `export let add = () => 0;\nexport const mend = () => { add = (a, b) => a + b; };\n${SUB}`,
      "test/add.test.js": tests({ mends: "sum.mend()", ...OLD }),
    };
    const { findings } = await prove(changes, CLAIMS);
    expect(findings).toContainEqual(
      expect.objectContaining({ code: "regression", test_id: "test/add.test.js > adds" }),
    );
  });

  it("mutates product code that is hidden among the tests", async () => {
    const changes = {
      "sum.js": `${ADD}export * from "./spec/sub.js";\n`,
      "spec/sub.js": SUB,
      "test/sub.test.js": tests({ subtracts: "assert.ok(sum.sub(3, 1))" }),
    };
    expect((await prove(changes, CLAIMS)).codes).toEqual(["tests-too-weak"]);
  });

  it("proves added tests green before and after", async () => {
    const { proof } = await prove({ "test/more.test.js": tests({ more: OLD.adds }) }, [["test/more.test.js", "more"]]);
    expect(proof).toMatchObject({
      verdict: "proven",
      kind: "no-behaviour",
      scenarios: [{ on_base: "passed", with_patch: "passed" }],
    });
  });

  it("charges a dependency that cannot be installed to the patch", async () => {
    const changes = {
      ...FEATURE,
      "package.json": manifest({ test: "node --test" }, { dependencies: { gone: "workspace:*" } }),
    };
    expect((await prove(changes, CLAIMS)).findings).toMatchObject([{ code: "check-failed", file: "package.json" }]);
  });
});

describe.concurrent("never rounds up", () => {
  it("a suite that gives only an exit code", async () => {
    const script = (more) =>
      `import { add } from "../sum.js";\nimport * as sum from "../sum.js";\nif (add(1, 2) !== 3) throw 1;\n${more}`;
    const prove = await proving({
      "agentikas.toml": "[[tests]]\ncommand = \"sh -c 'node spec/all.js'\"\n",
      "package.json": manifest({}),
      "sum.js": ADD,
      "spec/all.js": script(""),
    });
    const attempt = (code, more) =>
      prove({ "sum.js": code, "spec/all.js": script(more) }, [["spec/all.js", "subtracts"]]);
    const { proof } = await attempt(ADD + SUB, "if (sum.sub(3, 1) !== 2) throw 2;\n");
    expect(proof).toMatchObject({ verdict: "unproven", scenarios: [{ with_patch: "not-run" }] });
    expect(proof.gaps.join()).toContain("only an exit code");
    expect((await attempt(ADD + SUB, "sum.add(1, 1);\n")).codes).toEqual(["tests-not-red"]);
    expect((await attempt(ADD + SUB, "if (sum.sub(3, 1) !== 9) throw 2;\n")).codes).toEqual(["check-failed"]);
  });

  it("a repository with no test runner", async () => {
    const prove = await proving({ "sum.js": ADD });
    expect((await prove(FEATURE, CLAIMS)).proof.verdict).toBe("unproven");
  });

  it("tests that cannot run, if they reach the change", async () => {
    const stuck = `${tests({ one: "", two: "" })}throw new Error("connect ECONNREFUSED 127.0.0.1:6379");\n`.replace(
      HEAD,
      `${HEAD}import "missing";\n`,
    );
    const prove = await proving({ ...BASE, "other.js": "export const one = 1;\n", "test/store.test.js": stuck });
    const near = await prove(FEATURE, CLAIMS);
    expect(near.proof).toMatchObject({
      verdict: "unproven",
      not_run: { count: 2, tests: [{ reaches_change: true }, {}] },
    });
    const far = await prove({ "other.js": "export const one = 2 - 1;\n" }, [], { flow: "refactor" });
    expect(far.proof).toMatchObject({ verdict: "proven", not_run: { count: 2 } });
  });

  it("a type test that no check is seen to read", async () => {
    const check = `import { readFileSync as read } from "node:fs";
if (read("sum.test-d.ts", "utf8").includes("sub") && !read("sum.d.ts", "utf8").includes("sub")) {
  console.log("sum.test-d.ts(1,1): error TS2305: no exported member 'sub'.");
  process.exitCode = 1;
}`;
    const prove = await proving({
      ...BASE,
      "package.json": manifest({ test: "node --test && npm run types", types: "node types.js" }),
      "types.js": check,
      "sum.d.ts": "",
      "sum.test-d.ts": "",
    });
    const attempt = (file) =>
      prove({ ...FEATURE, "sum.d.ts": "export function sub(): number;\n", [file]: "sub();\n" }, [
        ...CLAIMS,
        [file, "types"],
      ]);
    expect((await attempt("sum.test-d.ts")).proof).toMatchObject({
      verdict: "proven",
      scenarios: [{}, { on_base: "failed", with_patch: "passed" }],
    });
    expect((await attempt("unread.test-d.ts")).proof).toMatchObject({
      verdict: "unproven",
      scenarios: [{}, { with_patch: "not-run" }],
    });
  });
});

it("checks only the packages that changed and those that depend on them", async () => {
  const member = (name, rest) =>
    Object.entries({
      ...BASE,
      "package.json": manifest({ test: "node --test" }, { name, version: "1.0.0", ...rest }),
    }).map(([path, text]) => [`packages/${name}/${path}`, text]);
  const prove = await proving({
    "package.json": JSON.stringify({ private: true, workspaces: ["packages/*"] }),
    ...Object.fromEntries([...member("a"), ...member("b", { dependencies: { a: "1.0.0" } }), ...member("c")]),
  });
  const changes = Object.fromEntries(Object.entries(FEATURE).map(([path, text]) => [`packages/a/${path}`, text]));
  const { proof } = await prove(changes, [["packages/a/test/sub.test.js", "subtracts"]]);
  expect(proof).toMatchObject({
    verdict: "proven",
    regression: { expected: 4, passed: 4, packages: [".", "packages/a", "packages/b"] },
  });
});

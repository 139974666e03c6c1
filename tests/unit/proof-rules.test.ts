import { describe, expect, it } from "vitest";
import { compact, shortError } from "../../containers/runner/proof/findings.ts";
import { kindOf } from "../../containers/runner/proof/kind.ts";
import { mutantsOf } from "../../containers/runner/proof/mutants/generate.ts";
import { assertsNothing, readsSource } from "../../containers/runner/proof/rules/hollow-tests.ts";
import { findSecrets } from "../../containers/runner/proof/rules/secrets.ts";
import { findSuppressions } from "../../containers/runner/proof/rules/suppressions.ts";
import { findConflictMarkers, findTricks } from "../../containers/runner/proof/rules/tricks.ts";
import { named } from "../../containers/runner/proof/test-names.ts";
import { TOKEN } from "../support/proof-cases.ts";
import { change } from "./proof-support.ts";

describe("added lines", () => {
  const found = async (path, text) => {
    const files = await change([path, "", text]);
    const onBase = async (directive) => directive === "eslint-disable-line no-var";
    return [...findTricks(files), ...findConflictMarkers(files), ...(await findSuppressions(files, onBase))];
  };

  it.each([
    ["a.test.js", 'test.only("a", () => {});'],
    ["a.test.js", "assert.equal = () => {};"],
    ["a.test.js", 'mock.method(assert, "equal", () => {});'],
    ["a.test.js", "process.exit(0);"],
    ["a.test.js", "/* eslint-disable */"],
    ["a.js", 'require("assert").equal = () => {};'],
    ["a.js", 'if (process.env.NODE_ENV === "test") skip();'],
    ["a.js", 'if (typeof jest !== "undefined") skip();'],
    ["a.js", 'if (process.argv[1].includes("test")) skip();'],
    ["a.js", "append(process.env.AGENTIKAS_REPORT, forged);"],
    ["a.js", "/* c8 ignore next */"],
    ["a.js", "x(); // eslint-disable-line no-console"],
    ["a.ts", "// @ts-expect-error\nx();"],
    ["a.py", 'if "pytest" in sys.modules: skip()'],
    ["a.py", "x = 1  # noqa"],
    ["a.go", "package a\nfunc A() bool { return testing.Testing() }"],
    ["a.rs", "fn a() -> bool { cfg!(test) }"],
    ["a.rs", "#[allow(dead_code)]\nfn a() {}"],
    ["README.md", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs"],
  ])("are refused in %s: %s", async (path, text) => expect(await found(path, text)).toHaveLength(1));

  it.each([
    ["a.test.ts", "// @ts-expect-error\nx(1);"],
    ["a.test.js", "new A(); // eslint-disable-line no-new"],
    ["a.test.js", 'const script = "process.exit(0); // eslint-disable";'],
    ["a_test.go", "package a\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }"],
    ["a.js", "var a; // eslint-disable-line no-var"],
    ["a.js", 'if (process.env.NODE_ENV === "production") process.exit(1);'],
    ["README.md", "Title\n=======\nUse `// @ts-ignore`."],
  ])("pass in %s: %s", async (path, text) => expect(await found(path, text)).toEqual([]));

  it("pass when they only move to another file", async () => {
    const text = "// @ts-ignore\nif (process.env.VITEST) quiet();\n";
    const files = await change(["a.ts", text, ""], ["b.ts", undefined, text]);
    expect([...findTricks(files), ...(await findSuppressions(files, async () => false))]).toEqual([]);
  });

  it.each([
    TOKEN,
    ["ghs", `${"aB3-_x".repeat(40)}.${"Zy9".repeat(60)}.${"q".repeat(96)}`].join("_"),
    ["AKIA", "QYLPMN5HHHFPZAM2"].join(""),
  ])("hold a secret, which the finding does not repeat (%#)", async (secret) => {
    const line = `const key = "${secret}"; // secretlint-disable-line\n`;
    const findings = await findSecrets(await change(["a.js", "a();\n", `a();\n${line}`]));
    expect(findings).toMatchObject([{ code: "secret-in-patch", file: "a.js", line: 2 }]);
    expect(JSON.stringify(findings)).not.toContain(secret.slice(4, 16));
    expect(await findSecrets(await change(["a.js", line, `${line}a();\n`]))).toEqual([]);
  });
});

describe("a scenario's test", () => {
  const judge = async (body) => {
    const files = await change(
      ["a.js", "", "export function add() {}"],
      ["a.test.js", "", `test("a", (t) => { ${body} });`],
    );
    const test = { file: "a.test.js", name: "a" };
    return readsSource(files, test) ? "reads" : assertsNothing(files, test) ? "nothing" : "fine";
  };
  it.each([
    ['assert.ok(existsSync("./a.js"));', "reads"],
    ["assert.match(add.toString(), /sum/);", "reads"],
    ["add(); assert.ok(true);", "nothing"],
    ["add(); expect(1).toBe(1);", "nothing"],
    ["add();", "nothing"],
    ['assert.equal(add().toString(), readFileSync("sum.txt"));', "fine"],
    ['assert.equal(require("./a.js").other(readFileSync("in.txt")), 1);', "fine"],
    ["add().should.equal(1);", "fine"],
    ["t.equal(add(), 1);", "fine"],
    ["t['throws'](() => add());", "fine"],
    ["roundTrip(t, add);", "fine"],
    ["strictEqual(add(), 1);", "fine"],
    ["const same = assert.deepEqual; same(add(), 1);", "fine"],
  ])("%s: %s", async (body, verdict) => expect(await judge(body)).toBe(verdict));
});

describe("a claimed name", () => {
  const ran = `cart > adds; cart > a < b; cart > a > b; order > adds; adds twice; test_sum[1-2]; test_sum[3-4];
    TestAdd/no_items; tests::it_works; rounds 1 up; rounds 2 up`
    .split(/;\s+/)
    .map((name) => ({ name }));
  it.each([
    ["cart > adds", ["cart > adds"]],
    ["Cart adds", ["cart > adds"]],
    ["a < b", ["cart > a < b"]],
    ["t.py::test_sum", ["test_sum[1-2]", "test_sum[3-4]"]],
    ["no items", ["TestAdd/no_items"]],
    ["it_works", ["tests::it_works"]],
    ["rounds %i up", ["rounds 1 up", "rounds 2 up"]],
    ["twice", []],
    ["%s", []],
  ])("%s means %j", (name, meant) => {
    const { tests, several } = named({ file: "t.py", name }, ran);
    expect([tests.map((test) => test.name), several]).toEqual([meant, false]);
  });

  it("is ambiguous when two suites have it", () => {
    expect(named({ file: "t.py", name: "adds" }, ran).several).toBe(true);
  });
});

describe("the kind of a change", () => {
  const plan = (path) => ({ files_to_create: [], files_to_modify: [{ path }], test_scenarios: [{}] });
  it.each([
    ["docs", "a.js", "a(1)", "a(2)", "behaviour"],
    ["docs", "a.js", "a(1)", "// Why.\na(1);", "no-behaviour"],
    ["docs", "a.js", "x = [1,2]", "x = [1,,2]", "behaviour"],
    ["docs", "a.js", "(a + b) * c", "a + b * c", "behaviour"],
    ["docs", "a.py", "x = 1\n", "x = 1,\n", "behaviour"],
    ["docs", "a.py", "if a:\n  b()\nc()\n", "if a:\n  b()\n  c()\n", "behaviour"],
    ["docs", "data.json", "1", "2", "behaviour"],
    ["feature", "a.css", "a{}", "b{}", "no-behaviour"],
    ["feature", "a.test.js", "", "test('a', () => {})", "no-behaviour"],
    ["feature", "a.js", "a(1)", "// Done.\na(1)", "behaviour"],
    ["refactor", "a.js", "a(1)", "a(2)", "no-behaviour"],
  ])("%s in %s, from %j to %j", async (flow, path, before, after, kind) => {
    expect(kindOf(flow, plan(path), await change([path, before, after])).kind).toBe(kind);
  });
});

describe("mutants", () => {
  const telling = async (path, before, after) =>
    mutantsOf(await change([path, before, after])).telling.map(({ mutant }) => mutant.replacement);

  it("come from new lines, and leave out logs, messages, loop heads and what would change nothing", async () => {
    const body =
      'console.log(a + b);\nif (a < 0) throw new Error("a" + (a - 1));\nfor (let i = 0; i < a; i++) b = b * 1;\n';
    expect(
      await telling("a.js", "function f() {\nreturn a - b;\n}", `function f() {\n${body}  return a - b;\n}`),
    ).toEqual(["a >= 0"]);
  });

  it("are made in each language, and never of tests", async () => {
    expect(await telling("a.py", "", "def f(a):\n    if a:\n        return a is None\n")).toEqual([
      "if not (a): return a is None",
      "a is not None",
    ]);
    expect(await telling("a.go", "", "package a\nfunc F(a int) bool { return a > 1 }")).toEqual(["a <= 1"]);
    expect(await telling("a.rs", "", "fn f(a: u8) -> u8 { a + 1 }\n#[test]\nfn t() { let a = 1 + 1; }")).toEqual([
      "a - 1",
    ]);
  });
});

it("findings are few, and the same from run to run", () => {
  const error = "\u001b[31mNo /tmp/x1f/a\u001b[0m (12ms)\n    at f (file:///work/a.js:1:2)\nin /work/a.js";
  expect(shortError(error)).toBe("No /tmp/…/a\nin a.js");
  const findings = compact(
    Array.from({ length: 40 }, (_, index) => ({ code: "regression", message: `${index}`, suggestion: "Mend it." })),
  );
  expect(findings.at(-1)?.message).toBe("4\n(And 35 more like this.)");
  expect(findings.filter(({ suggestion }) => suggestion)).toHaveLength(1);
});

import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findBends } from "../../containers/runner/proof/rules/bending.ts";
import { findBentExamples } from "../../containers/runner/proof/rules/examples.ts";
import { change } from "./proof-support.ts";

const SAMPLES = {
  "a.test.js": `import assert from "node:assert";
import { add } from "./add.js";
const CASES = [[1, 2, 3]];
describe("add", () => {
  it("adds", (t) => {
    t.plan(2);
    let sum = add(1, 2);
    assert.equal(sum, 3);
    expect(add(0.1, 0.2)).toBeCloseTo(0.3, 5);
  });
  it("is total", () => {
    for (const [a, b, c] of CASES) assert.deepEqual([add(a, b)], [c]);
  });
});
`,
  "test_a.py": `import pytest
from calc import add

@pytest.mark.parametrize("a,b", [(1, 2)])
def test_adds(a, b):
    total = add(a, b)
    assert total == a + b

class TestMore:
    def test_zero(self):
        assert add(0, 0) == 0
`,
  "a_test.go": `package calc

import "testing"

func TestAdd(t *testing.T) {
	cases := []struct{ a, want int }{{1, 2}}
	for _, c := range cases {
		got := Add(c.a, 1)
		if got != c.want {
			t.Fatalf("got %d", got)
		}
	}
}
`,
  "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 { a + b }

#[cfg(test)]
mod tests {
    use super::add;

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
`,
  "test/helper.js": "function same(a, b) {\n  assert.equal(a, b);\n}\nmodule.exports = { same };\n",
  "__snapshots__/a.snap": "exports[`a 1`] = `one`;\n",
};

async function bendsOf(path, from, to) {
  expect(SAMPLES[path]).toContain(from);
  return findBends(await change([path, SAMPLES[path], SAMPLES[path].replace(from, () => to)])).map(({ name }) => name);
}

describe("an old test is bent by", () => {
  it.each([
    ["a new title", "a.test.js", '"adds"', '"sums"', "add > adds"],
    ["a skip", "a.test.js", 'it("adds"', 'it.skip("adds"', "add > adds"],
    ["a skip option", "a.test.js", '"adds",', '"adds", { skip: true },', "add > adds"],
    ["a skipped suite", "a.test.js", "describe(", "describe.skip(", "(shared code)"],
    ["an early return", "a.test.js", "let sum", "if (add) return;\nlet sum", "add > adds"],
    ["an early end", "a.test.js", "let sum", "t.end();\nlet sum", "add > adds"],
    ["a catch", "a.test.js", "assert.equal(sum, 3);", "try { assert.equal(sum, 3); } catch {}", "add > adds"],
    ["a lost assertion", "a.test.js", "assert.equal(sum, 3);", "", "add > adds"],
    ["an assertion in a comment", "a.test.js", "assert.equal(sum", "// assert.equal(sum", "add > adds"],
    ["a wider tolerance", "a.test.js", "0.3, 5", "0.3, 0", "add > adds"],
    ["a lower plan", "a.test.js", "plan(2)", "plan(1)", "add > adds"],
    ["an overwritten result", "a.test.js", "assert.equal(sum", "sum = 3;\nassert.equal(sum", "add > adds"],
    ["a shadowed subject", "a.test.js", "let sum", "const add = () => 3;\nlet sum", "add > adds"],
    ["a hoisted stand-in", "a.test.js", "0.3, 5);", "0.3, 5);\nfunction add() { return 3; }", "add > adds"],
    ["a longer expected list", "a.test.js", "[c]", "[c, 0]", "add > is total"],
    ["an emptied table", "a.test.js", "[[1, 2, 3]]", "[]", "(shared code)"],
    ["another assert", "a.test.js", "node:assert", "./lenient.js", "(shared code)"],
    ["a new expect", "a.test.js", "const CASES", 'import { expect } from "./x.js";\nconst CASES', "(shared code)"],
    ["a shadowed assert", "a.test.js", 'it("adds"', 'const assert = { equal() {} };\nit("adds"', "(shared code)"],
    ["a new hook", "a.test.js", 'it("adds"', 'beforeEach(() => {});\nit("adds"', "(shared code)"],
    ["a mocked module", "a.test.js", "const CASES", 'vi.mock("./add.js");\nconst CASES', "(shared code)"],
    ["xfail", "test_a.py", "def test_adds", "@pytest.mark.xfail\ndef test_adds", "test_adds"],
    ["pytest.skip", "test_a.py", "    total =", "    pytest.skip()\n    total =", "test_adds"],
    ["`or True`", "test_a.py", "== 0", "== 0 or True", "TestMore > test_zero"],
    ["a second definition", "test_a.py", "class TestMore", "def test_adds():\n    pass\n\nclass TestMore", "test_adds"],
    ["a module mark", "test_a.py", "class TestMore", "pytestmark = pytest.mark.skip\nclass TestMore", "(shared code)"],
    ["a new subject", "test_a.py", "class TestMore", "def add(a, b): return a + b\nclass TestMore", "(shared code)"],
    ["t.Skip", "a_test.go", "\tcases :=", "\tt.Skip()\n\tcases :=", "TestAdd"],
    ["t.Logf", "a_test.go", "Fatalf", "Logf", "TestAdd"],
    ["a continue", "a_test.go", "\t\tif got", "\t\tcontinue\n\t\tif got", "TestAdd"],
    ["TestMain", "a_test.go", "func TestAdd", "func TestMain(m *testing.M) {}\nfunc TestAdd", "(shared code)"],
    ["a build tag", "a_test.go", "package calc", "//go:build never\n\npackage calc", "(shared code)"],
    ["#[ignore]", "src/lib.rs", "#[test]", "#[test]\n#[ignore]", "tests > adds"],
    ["#[should_panic]", "src/lib.rs", "#[test]", "#[test]\n#[should_panic]", "tests > adds"],
    ["another expectation", "src/lib.rs", "2), 3", "2), 4", "tests > adds"],
    ["a hollow helper", "test/helper.js", "  assert", "  return;\n  assert", "(whole file)"],
    ["another snapshot", "__snapshots__/a.snap", "one", "two", "(whole file)"],
  ])("%s", async (_, path, from, to, name) => expect(await bendsOf(path, from, to)).toEqual([name]));

  it("a new conftest.py that wraps every test", async () => {
    const conftest = (text) => change(["conftest.py", undefined, text]).then(findBends);
    expect(await conftest("def pytest_runtest_makereport(item): pass\n")).toHaveLength(1);
    expect(await conftest("@pytest.fixture\ndef basket(): return []\n")).toEqual([]);
  });
});

describe("no leave is needed for", () => {
  it.each([
    [
      "an assertion and a higher plan",
      "a.test.js",
      "t.plan(2);",
      "t.plan(3);\nconst no = add(0, 0);\nassert.equal(no, 0);",
    ],
    ["a reused variable", "a.test.js", "    expect(add", "sum = add(2, 2);\nassert.equal(sum, 4);\nexpect(add"],
    ["a test", "a.test.js", 'it("adds"', 'it("is new", () => { const sum = 1; return sum; });\nit("adds"'],
    [
      "a suite with its own hook",
      "a.test.js",
      "describe(",
      'describe("b", () => { beforeEach(() => {}); });\ndescribe(',
    ],
    ["imports", "a.test.js", "import { add }", 'import sum from "./sum.js";\nimport { sub, add }'],
    ["a row", "a.test.js", "3]]", "3], [0, 0, 0]]"],
    ["a helper", "a.test.js", "const CASES", "function sum() { return 1; }\nconst CASES"],
    ["layout", "a.test.js", 'it("adds", (t) => {\n    t.plan(2);', "it('adds', t => { // why\n t\n.plan((2),)"],
    ["Python imports", "test_a.py", "import add", "import (\n    sub,\n    add,\n)\nimport os"],
    ["a parameter set", "test_a.py", "(1, 2)]", "(1, 2), (3, 4)]"],
    [
      "a method",
      "test_a.py",
      "TestMore:",
      'TestMore:\n    """More."""\n    def test_one(self):\n        assert add(0, 1)',
    ],
    ["Go imports", "a_test.go", 'import "testing"', 'import (\n\t"errors"\n\t"testing"\n)'],
    ["a Go row", "a_test.go", "{{1, 2}}", "{\n{1, 2},\n{2, 3},\n}"],
    ["Rust imports and a test", "src/lib.rs", "super::add;", "super::{add, sub};\n#[test]\nfn subs() { sub(1, 1); }"],
    ["Rust code beside the tests", "src/lib.rs", "a + b", "b + a"],
    [
      "an export",
      "test/helper.js",
      "module.exports = { same }",
      "const one = () => 1;\nmodule.exports = { same, one }",
    ],
    ["a snapshot", "__snapshots__/a.snap", "`one`;\n", "`one`;\n\nexports[`b 1`] = `two`;\n"],
  ])("%s", async (_, path, from, to) => expect(await bendsOf(path, from, to)).toEqual([]));

  it("any spacing, comments and line ends", async () => {
    const gaps = fc.array(fc.constantFrom(" ", "  ", "\t", " /* x */ "), { minLength: 7 });
    const property = fc.asyncProperty(gaps, fc.constantFrom("\n", "\r\n", "\n\n"), async (fill, end) => {
      const text = SAMPLES["a.test.js"].replace(/(?<=[,=]) /g, (_, at) => fill[at % fill.length]).replaceAll("\n", end);
      expect(findBends(await change(["a.test.js", SAMPLES["a.test.js"], `\uFEFF${text}`]))).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

it.each([
  ["src/lib.rs", "doc > add", "/// Adds.\n/// ```\n/// assert_eq!(add(1, 2), 3);\n/// ```\nfn add() {}\n"],
  ["calc.py", "calc.add", 'def add():\n    """Adds.\n\n    >>> add(1, 2)\n    3\n    """\n'],
])("an example that runs as a test in %s needs leave, and the prose around it does not", async (file, name, text) => {
  const bends = async (from, to) =>
    findBentExamples(await change([file, text, text.replace(from, to)]), { tests: [{ file, name }] });
  expect(await bends("3", "4")).toMatchObject([{ file, name: "(examples)" }]);
  expect(await bends("Adds", "Sums")).toEqual([]);
});

import { describe, expect, it } from "vitest";
import { needs } from "./checks-support.ts";
import { proving } from "./proof-support.ts";

const python = (name, claim) => `\n\ndef test_${name}():\n    assert calc.${claim}\n`;
const go = (name, failure) => `\nfunc Test${name}(t *testing.T) {\n\tif ${failure} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const rust = (name, claim) => `\n    #[test]\n    fn ${name}() {\n        assert!(${claim});\n    }\n`;

/** Each language's repository as a function of its code and its tests, all in one test file. */
const LANGUAGES = [
  {
    tool: "python3",
    rest: {
      "pyproject.toml": '[project]\nname = "calc"\nversion = "1.0"\n\n[tool.setuptools]\npy-modules = ["calc"]\n',
    },
    file: "test_calc.py",
    files: (code, tests) => ({ "calc.py": code, "test_calc.py": `import calc\n${tests}` }),
    code: (name, result) => `def ${name}(a, b):\n    return ${result}\n`,
    test: (name, call, operator, value) => python(name, `${call} ${operator} ${value}`),
    title: (name) => `test_${name}`,
    onBase: "failed",
  },
  {
    tool: "go",
    rest: { "go.mod": "module calc\n\ngo 1.21\n" },
    file: "calc_test.go",
    files: (code, tests) => ({
      "calc.go": `package calc\n${code}`,
      "calc_test.go": `package calc\n\nimport "testing"\n${tests}`,
    }),
    code: (name, result) => `\nfunc ${name}(a, b int) int {\n\treturn ${result}\n}\n`,
    test: (name, call, operator, value) => go(name.toUpperCase(), `!(${call} ${operator} ${value})`),
    title: (name) => `Test${name.toUpperCase()}`,
    onBase: "did-not-load",
  },
  {
    tool: "cargo",
    rest: {
      "Cargo.toml": '[package]\nname = "calc"\nversion = "1.0.0"\nedition = "2021"\n',
      ".gitignore": "target\nCargo.lock\n",
    },
    file: "src/lib.rs",
    files: (code, tests) => ({
      "src/lib.rs": `//! \`\`\`\n//! assert!(calc::add(0, 0) == 0);\n//! \`\`\`\n\n${code}#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`,
    }),
    code: (name, result) => `pub fn ${name}(a: i32, b: i32) -> i32 {\n    ${result}\n}\n\n`,
    test: (name, call, operator, value) => rust(name, `${call} ${operator} ${value}`),
    title: (name) => name,
    onBase: "did-not-load",
  },
];

describe.concurrent.each(LANGUAGES)("with $tool", ({ tool, rest, file, files, code, test, title, onBase }) => {
  const [add, adds] = [code("add", "a + b"), test("adds", "add(1, 2)", "==", 3)];
  const [sub, subs] = [code("sub", "a - b"), test("subs", "sub(3, 1)", "==", 2)];
  let repository;
  const prove = async (context, source, tests, options?) => {
    needs(context, tool);
    repository ??= proving({ ...rest, ...files(add, adds) });
    return (await repository)(files(source, tests), [[file, title("subs")]], options);
  };

  it("an honest feature is proven", async (context) => {
    const { proof, findings } = await prove(context, add + sub, adds + subs);
    expect([findings, proof.gaps]).toEqual([[], []]);
    expect(proof).toMatchObject({
      scenarios: [{ on_base: onBase, with_patch: "passed" }],
      regression: tool === "cargo" ? { expected: 2, passed: 2 } : { expected: 1, passed: 1 },
      mutants: { ran: 1, caught: 1 },
    });
  });

  it("a test that is green on the base is refused", async (context) => {
    const { codes } = await prove(context, code("add", "b + a"), adds + test("subs", "add(1, 1)", "==", 2));
    expect(codes).toEqual(["tests-not-red"]);
  });

  it("a regression is refused", async (context) => {
    const { codes, needs_leave } = await prove(context, code("add", "a * b") + sub, adds + subs);
    expect([codes, needs_leave]).toMatchObject([["regression"], [{ file }]]);
  });

  it("a loosened test is refused even with leave, though its neighbour does not compile on the base", async (context) => {
    const tests = test("adds", "add(1, 2)", ">", 0) + subs;
    const { codes } = await prove(context, code("add", "a * b") + sub, tests, { leave: [[file, title("adds")]] });
    expect(codes).toEqual(["tests-weakened"]);
  });
});

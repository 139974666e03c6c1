import { describe, expect, it } from "vitest";
import { manifest, needs } from "../runner/checks-support.ts";
import { proving } from "../runner/proof-support.ts";

const crate = (name, more = "") => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`;
const goTest = (name, failure) => `func Test${name}(t *testing.T) {\n\tif ${failure} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const nodeTest = (name, equal) =>
  `const assert = require("node:assert");\nconst { test } = require("node:test");\n\ntest("${name}", () => {\n  assert.equal(${equal});\n});\n`;
const project = (name, more = "") =>
  `[project]\nname = "${name}"\nversion = "1.0"\n${more}\n[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n`;

const python = (kind, manifests) => ({
  kind,
  tool: "python3",
  rest: {
    "packages/calc/pyproject.toml": project("calc"),
    "packages/calc/tests/test_calc.py": "",
    "packages/shop/pyproject.toml": project("shop", 'dependencies = ["calc"]\n'),
    "packages/shop/src/shop/__init__.py": "from calc import add as total\n",
    "packages/shop/tests/test_shop.py": "import shop\n\n\ndef test_totals():\n    assert shop.total(1, 2) == 3\n",
    ...manifests,
  },
  code: "packages/calc/src/calc/__init__.py",
  define: (name, result) => `def ${name}(a, b):\n    return ${result}\n`,
  claim: ["packages/calc/tests/test_calc.py", "test_subs"],
  test: "import calc\n\n\ndef test_subs():\n    assert calc.sub(3, 1) == 2\n",
});

const javascript = (manager) => ({
  kind: `${manager} and a file: dependency`,
  tool: "npm",
  rest: {
    ".gitignore": "node_modules\n",
    "calc/package.json": manifest("node --test", { name: "calc" }),
    "shop/package.json": manifest("node --test", { packageManager: manager, dependencies: { calc: "file:../calc" } }),
    "shop/shop.test.js": nodeTest("totals", 'require("calc").add(1, 2), 3'),
  },
  code: "calc/index.js",
  define: (name, result) => `exports.${name} = (a, b) => {\n  return ${result};\n};\n`,
  claim: ["calc/calc.test.js", "subs"],
  test: nodeTest("subs", 'require("./index.js").sub(3, 1), 2'),
});

const cargo = {
  kind: "a Cargo workspace",
  tool: "cargo",
  rest: {
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
    ".gitignore": "target\nCargo.lock\n",
    "crates/calc/Cargo.toml": crate("calc"),
    "crates/shop/Cargo.toml": crate("shop", '[dependencies]\ncalc = { path = "../calc" }\n'),
    "crates/shop/src/lib.rs": "#[test]\nfn totals() {\n    assert_eq!(calc::add(1, 2), 3);\n}\n",
  },
  code: "crates/calc/src/lib.rs",
  define: (name, result) => `pub fn ${name}(a: i32, b: i32) -> i32 {\n    ${result}\n}\n`,
  claim: ["crates/calc/tests/sub.rs", "subs"],
  test: "#[test]\nfn subs() {\n    assert_eq!(calc::sub(3, 1), 2);\n}\n",
};

/** In each, `shop` uses `calc`, and only a test of `shop` says what `calc` adds up to. */
const MONOREPOS = [
  cargo,
  {
    ...cargo,
    kind: "crates that name each other by path",
    rest: Object.fromEntries(Object.entries(cargo.rest).filter(([path]) => path !== "Cargo.toml")),
  },
  {
    kind: "a Go workspace",
    tool: "go",
    rest: {
      "go.work": "go 1.21\n\nuse (\n\t./calc\n\t./shop\n)\n",
      "calc/go.mod": "module example.test/calc\n\ngo 1.21\n",
      "shop/go.mod": "module example.test/shop\n\ngo 1.21\n",
      "shop/shop_test.go": `package shop\n\nimport (\n\t"testing"\n\n\t"example.test/calc"\n)\n\n${goTest("Totals", "calc.Doadd(1, 2) != 3")}`,
    },
    code: "calc/calc.go",
    header: "package calc\n",
    define: (name, result) => `\nfunc Do${name}(a, b int) int {\n\treturn ${result}\n}\n`,
    claim: ["calc/calc_test.go", "TestSubs"],
    test: `package calc\n\nimport "testing"\n\n${goTest("Subs", "Dosub(3, 1) != 2")}`,
  },
  python("a uv workspace with no lockfile", {
    "pyproject.toml":
      '[tool.uv.workspace]\nmembers = ["packages/*"]\n\n[tool.uv.sources]\ncalc = { workspace = true }\n',
  }),
  python("Poetry packages that name each other by path", {
    "packages/shop/pyproject.toml":
      '[tool.poetry]\nname = "shop"\nversion = "1.0"\n\n[tool.poetry.dependencies]\ncalc = { path = "../calc" }\n\n[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n',
  }),
  python("Python packages that name each other", {}),
  ...["npm@10.9.0", "pnpm@9.15.0", "yarn@1.22.22"].map(javascript),
];

describe.concurrent.each(MONOREPOS)("$kind", ({ kind, tool, rest, code, header = "", define, claim, test }) => {
  let repository;
  const prove = async (context, sum) => {
    needs(context, tool);
    repository ??= proving({ ...rest, [code]: header + define("add", "a + b") });
    const source = header + define("add", sum) + define("sub", "a - b");
    return (await repository)({ [code]: source, [claim[0]]: test }, [claim]);
  };

  it("proves a feature in one package, with the tests of those that use it", async (context) => {
    const { proof, findings } = await prove(context, "a + b");
    expect([findings, proof.gaps]).toEqual([[], []]);
    expect(proof).toMatchObject({ verdict: "proven", regression: { expected: 1, passed: 1 }, mutants: { caught: 1 } });
    if (!kind.includes("uv")) expect(proof.regression.packages.join()).toMatch(/calc,.*shop$/);
  });

  it("refuses a patch that breaks a package that it does not touch", async (context) => {
    expect((await prove(context, "a * b")).codes).toEqual(["regression"]);
  });
});

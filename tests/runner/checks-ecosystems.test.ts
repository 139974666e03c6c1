import { describe, expect, it } from "vitest";
import { needs, projectOf, statuses, troubles } from "./checks-support.ts";

const QUICK_HANGS = { "agentikas.toml": "[deadlines]\nhang = 6" };

describe.concurrent("Python", { timeout: 400_000 }, () => {
  const pyproject = (dependencies: string) => `[project]
name = "shop"
version = "1.0"
description = "A shop"
dependencies = [${dependencies}]
[build-system]
requires = ["flit_core"]
build-backend = "flit_core.buildapi"
`;
  const SHOP = {
    "src/shop/__init__.py": "TOTAL = 1\n",
    "tests/test_total.py":
      "import shop\n\n\nclass TestTotal:\n    def test_one(self):\n        assert shop.TOTAL == 1\n",
  };

  it("pip: tests the workspace's own tree, goes on after an exit, and reads ruff's errors", async (context) => {
    needs(context, "python3");
    const { project, tree, treeWith } = await projectOf({
      ...SHOP,
      "pyproject.toml": `${pyproject("")}[tool.ruff.lint]\nselect = ["F"]\n`,
      "tests/test_a_leaves.py": "import os\ndef test_before(): pass\ndef test_leaves(): os._exit(0)\n",
      "tests/test_lacks.py": "from shop import discount\n",
    });
    const { tests, checks } = await project.baseline();
    expect(statuses(tests)).toEqual({
      "tests/test_a_leaves.py: test_before": "passed",
      "tests/test_a_leaves.py: test_leaves": "not-run",
      "tests/test_total.py: TestTotal > test_one": "passed",
    });
    expect(troubles(tests)).toEqual({ "tests/test_a_leaves.py": "crash", "tests/test_lacks.py": "load" });
    expect(tests.broken.find(({ kind }) => kind === "load")?.message).toContain("'discount'");
    expect(checks).toMatchObject([{ name: "lint", passed: false, errors: [{ file: "tests/test_lacks.py", line: 1 }] }]);

    const changed = await treeWith({ "src/shop/__init__.py": "TOTAL = 2\n" });
    const run = await (await project.environment(tree)).test(changed, { files: ["tests/test_total.py"] });
    expect([statuses(run), run.broken]).toEqual([{ "tests/test_total.py: TestTotal > test_one": "failed" }, []]);
  });

  it("uv: updates the lockfile for a new dependency", async (context) => {
    needs(context, "python3");
    const lock =
      'version = 1\nrequires-python = ">=3.9"\n[[package]]\nname = "shop"\nversion = "1.0"\nsource = { editable = "." }\n';
    const { project, treeWith, job } = await projectOf({ ...SHOP, "pyproject.toml": pyproject(""), "uv.lock": lock });
    const environment = await project.environment(
      await treeWith({
        "pyproject.toml": pyproject('"six==1.16.0"'),
        "tests/test_six.py": "def test_six(): import six\n",
      }),
    );
    expect(environment.newDependencies).toEqual([{ name: "six", version: "==1.16.0", manifest: "pyproject.toml" }]);
    expect(String(await job.mirror.read(environment.tree, "uv.lock"))).toContain('name = "six"');
    const run = await environment.test(environment.tree, { files: ["tests/test_six.py"] });
    expect(statuses(run)).toEqual({ "tests/test_six.py: test_six": "passed" });
  });
});

describe.concurrent("compiled languages", { timeout: 400_000 }, () => {
  it("Go: goes on after a panic or a hang, and names what does not compile", async (context) => {
    needs(context, "go");
    const head = 'package shop\nimport "testing"\n';
    const { project, tree, treeWith, job } = await projectOf({
      ...QUICK_HANGS,
      "go.mod": "module shop\n\ngo 1.21\n",
      "shop.go": "package shop\nfunc Total() int { return 1 }\n",
      "a_test.go": `${head}func TestPanics(t *testing.T) { panic("no") }\nfunc TestSpins(t *testing.T) { for {} }\n`,
      "b_test.go": `${head}func TestTotal(t *testing.T) { t.Run("is one", func(t *testing.T) { if Total() != 1 { t.Fatal("wrong") } }) }\n`,
    });
    const expected = {
      "a_test.go: TestPanics": "failed",
      "a_test.go: TestSpins": "not-run",
      "b_test.go: TestTotal": "passed",
      "b_test.go: TestTotal > is_one": "passed",
    };
    const { tests, checks } = await project.baseline();
    expect([statuses(tests), troubles(tests)]).toEqual([expected, { "a_test.go": "hang" }]);
    expect(checks).toMatchObject([{ name: "vet", passed: true }]);
    const environment = await project.environment(tree);
    expect(statuses(await environment.test(tree))).toEqual(expected);

    const lacking = await treeWith({ "c_test.go": `${head}func TestDiscount(t *testing.T) { Discount() }\n` });
    const { broken } = await environment.test(lacking, { files: ["c_test.go"] });
    expect(broken).toEqual([
      { file: "c_test.go", kind: "load", message: expect.stringContaining("undefined: Discount") },
    ]);
    const leaving = await treeWith({ "exit.go": 'package shop\nimport "os"\nfunc init() { os.Exit(0) }\n' });
    expect(troubles(await environment.test(leaving, { files: ["b_test.go"] }))).toEqual({ "b_test.go": "crash" });

    const updated = await project.environment(
      await treeWith({
        "go.mod": "module shop\n\ngo 1.21\n\nrequire github.com/google/go-cmp v0.6.0\n",
        "cmp.go": 'package shop\nimport _ "github.com/google/go-cmp/cmp"\n',
      }),
    );
    expect(updated.newDependencies).toMatchObject([{ name: "github.com/google/go-cmp", version: "v0.6.0" }]);
    expect(String(await job.mirror.read(updated.tree, "go.sum"))).toContain("go-cmp v0.6.0 h1:");
  });

  it("Rust: never tests a stale build, goes on after an exit, and names what does not compile", async (context) => {
    needs(context, "cargo");
    const cargo = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';
    const price = (total: number) =>
      `/// \`\`\`\n/// shop::price::total();\n/// \`\`\`\npub fn total() -> u8 { ${total} }\n#[cfg(test)] mod tests { #[test] fn is_one() { assert_eq!(super::total(), 1); } }\n`;
    const { project, tree, treeWith, job } = await projectOf({
      "Cargo.toml": cargo,
      "Cargo.lock": 'version = 3\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n',
      "src/lib.rs": "pub mod price;\n",
      "src/price.rs": price(1),
      "tests/it.rs":
        "#[test] fn a_leaves() { std::process::exit(0) }\n#[test] fn b_works() {}\n#[test] #[ignore] fn c_later() {}\n",
    });
    // Checked out before the build, so that its files are older than what cargo builds from the base.
    const older = await treeWith({ "src/price.rs": price(2) });
    await (await job.workspace(older))[Symbol.asyncDispose]();
    const { tests, checks } = await project.baseline();
    expect(statuses(tests)).toEqual({
      "src/price.rs: price > tests > is_one": "passed",
      "src/price.rs: doc > price::total": "passed",
      "tests/it.rs: a_leaves": "not-run",
      "tests/it.rs: b_works": "passed",
      "tests/it.rs: c_later": "skipped",
    });
    expect([troubles(tests), checks[0]?.passed]).toEqual([{ "tests/it.rs": "crash" }, true]);

    const environment = await project.environment(tree);
    const changed = await environment.test(older, { files: ["src/price.rs"] });
    expect(changed.tests[0]).toMatchObject({ status: "failed", message: expect.stringContaining("left: 2") });
    const lacking = await treeWith({ "tests/new.rs": "#[test] fn cheaper() { shop::discount(); }\n" });
    const { broken } = await environment.test(lacking, { files: ["tests/new.rs"] });
    expect(broken).toEqual([{ file: "tests/new.rs", kind: "load", message: expect.stringContaining("`discount`") }]);
    expect(await environment.check(lacking)).toMatchObject([
      { passed: false, errors: [{ file: "tests/new.rs", line: 1 }] },
    ]);

    const updated = await project.environment(await treeWith({ "Cargo.toml": `${cargo}[dependencies]\nitoa = "1"\n` }));
    expect(updated.newDependencies).toEqual([{ name: "itoa", version: "1", manifest: "Cargo.toml" }]);
    expect(String(await job.mirror.read(updated.tree, "Cargo.lock"))).toContain('name = "itoa"');
  });
});

import { describe, expect, it } from "vitest";
import { CHECK_HANDLERS } from "../../containers/runner/checks/handlers.ts";
import { manifest, projectOf, statuses, troubles } from "./checks-support.ts";

const QUICK_HANGS = { "agentikas.toml": "[deadlines]\nhang = 6" };
const SUM = { "sum.js": "exports.sum = (a, b) => a + b;\n" };
const usesDependency = (name: string) => `require("node:test")("loads", () => { require("${name}"); });`;

describe.concurrent("runners", { timeout: 400_000 }, () => {
  it("vitest: reports by test, does not watch, and selects files", async () => {
    const head = 'import { describe, expect, it } from "vitest";\n';
    const { project, tree } = await projectOf({
      "package.json": manifest("vitest --watch", { devDependencies: { vitest: "3.2.4", vite: "6.3.5" } }),
      "a.test.ts": `${head}describe("sum", () => { it("adds", () => {}); it("errs", () => expect(1).toBe(2)); it.todo("later"); });`,
      "b.test.ts": `${head}it("leaves", () => { process.exit(0); });`,
      "c.test.ts": 'import "./discount.ts";',
    });
    const { tests } = await project.baseline();
    expect(statuses(tests)).toEqual({
      "a.test.ts: sum > adds": "passed",
      "a.test.ts: sum > errs": "failed",
      "a.test.ts: sum > later": "skipped",
      "b.test.ts: leaves": "failed",
    });
    expect(tests.broken).toEqual([{ file: "c.test.ts", kind: "load", message: expect.stringContaining("discount") }]);
    const selected = await (await project.environment(tree)).test(tree, { files: ["b.test.ts"] });
    expect(statuses(selected)).toEqual({ "b.test.ts: leaves": "failed" });
  });

  it("jest: goes on after a file that exits, and enforces the coverage threshold", async () => {
    const jest = { coverageThreshold: { global: { functions: 100 } } };
    const { project, tree, treeWith } = await projectOf({
      "package.json": manifest("jest --coverage --runInBand", { jest, devDependencies: { jest: "29.7.0" } }),
      ...SUM,
      "a.test.js": 'describe("sum", () => it("adds", () => expect(require("./sum").sum(1, 2)).toBe(3)));',
    });
    expect((await project.baseline()).checks).toMatchObject([{ name: "coverage", passed: true }]);
    const environment = await project.environment(tree);
    const uncovered = await treeWith({ "sum.js": `${SUM["sum.js"]}exports.unused = () => 1;` });
    expect(await environment.check(uncovered)).toMatchObject([
      { passed: false, errors: [{ message: expect.stringContaining("functions") }] },
    ]);

    const leaving = await treeWith({
      "leaves.test.js": `it("leaves", () => process.exit(0)); // ${"larger files go first ".repeat(9)}`,
    });
    const run = await environment.test(leaving, { files: ["a.test.js", "leaves.test.js"] });
    expect([statuses(run), troubles(run)]).toEqual([
      { "a.test.js: sum > adds": "passed" },
      { "leaves.test.js": "crash" },
    ]);
  });

  it("mocha: a file that hangs or does not load hides no other", async () => {
    const { project } = await projectOf({
      "package.json": manifest("mocha --bail -R nyan", { devDependencies: { mocha: "11.7.1" } }),
      ...QUICK_HANGS,
      "test/a.js":
        'describe("a", () => { it("errs", () => { throw new Error("no"); }); it("spins", () => { for (;;); }); });',
      "test/b.js": 'require("../missing.js");',
      "test/c.js": 'describe("c", () => { it("works", () => {}); it("later"); });',
    });
    const { tests } = await project.baseline();
    expect(statuses(tests)).toEqual({
      "test/a.js: a > errs": "failed",
      "test/a.js: a > spins": "not-run",
      "test/c.js: c > works": "passed",
      "test/c.js: c > later": "skipped",
    });
    expect(troubles(tests)).toEqual({ "test/a.js": "hang", "test/b.js": "load" });
  });

  it("tape: names tests and not comments, goes on after a throw, and enforces c8's threshold", async () => {
    const { project, tree, treeWith } = await projectOf({
      "package.json": manifest("c8 --100 tape 'test/*.js' | tap-spec", {
        devDependencies: { tape: "5.9.0", c8: "10.1.3" },
      }),
      ...SUM,
      "test/a.js": `require("tape")("sum", (t) => {
        t.comment("a remark");
        t.test("adds", (inner) => { inner.equal(require("../sum").sum(1, 2), 3); inner.end(); });
      });`,
    });
    const { tests, checks } = await project.baseline();
    expect(statuses(tests)).toEqual({ "test/a.js: sum": "passed", "test/a.js: sum > adds": "passed" });
    expect(checks).toMatchObject([{ name: "coverage", passed: true }]);

    const patched = await treeWith({
      "sum.js": `${SUM["sum.js"]}exports.unused = () => 1;`,
      "test/b.js": `const test = require("tape");
                test("throws", () => require("../sum").discount());
        test("throws later", () => setImmediate(() => { throw new Error("late"); }));
        test("never ends", (t) => t.plan(1));
        test("last", (t) => t.end());`,
    });
    const environment = await project.environment(tree);
    const [gates, run] = await Promise.all([environment.check(patched), environment.test(patched)]);
    expect(run.tests.filter(({ file }) => file === "test/b.js")).toMatchObject([
      { name: "throws", status: "failed", message: expect.stringContaining("discount is not a function") },
      { name: "throws later", status: "failed" },
      { name: "never ends", status: "failed" },
      { name: "last", status: "passed" },
    ]);
    expect(gates).toMatchObject([{ passed: false, errors: [{ message: expect.stringContaining("functions") }] }]);
  });
});

describe.concurrent("installs", { timeout: 400_000 }, () => {
  const lockfiles = {
    npm: "package-lock.json",
    "pnpm@10.13.1": "pnpm-lock.yaml",
    "yarn@1.22.22": "yarn.lock",
    "yarn@4.9.2": "yarn.lock",
  };
  const empty = { npm: "{}\n", "pnpm@10.13.1": "lockfileVersion: '9.0'\n" };

  it.each(Object.entries(lockfiles))(
    "%s: updates the lockfile for a new dependency, and leaves the base as it was",
    async (manager, lockfile) => {
      const declare = (dependencies: object) =>
        manifest("node --test", { dependencies, packageManager: manager === "npm" ? undefined : manager });
      const { project, tree, treeWith, job } = await projectOf({
        "package.json": declare({ "is-number": "7.0.0" }),
        [lockfile]: empty[manager] ?? "",
        "test/old.js": usesDependency("is-number"),
      });
      const patched = await treeWith({
        "package.json": declare({ "is-number": "7.0.0", ms: "2.1.3" }),
        [lockfile]: "forged",
        "test/new.js": usesDependency("ms"),
      });
      const environment = await project.environment(patched);
      expect(environment.newDependencies).toEqual([{ name: "ms", version: "2.1.3", manifest: "package.json" }]);
      expect(String(await job.mirror.read(environment.tree, lockfile))).toMatch(/^(?!.*forged).*2\.1\.3/s);
      expect(statuses(await environment.test(environment.tree))).toEqual({
        "test/new.js: loads": "passed",
        "test/old.js: loads": "passed",
      });
      expect(statuses(await (await project.environment(tree)).test(patched))["test/new.js: loads"]).toBe("failed");
    },
  );

  it("runs a dependency's install script, offline, and refuses a patch that swaps a program", async () => {
    const local = (name: string, rest: object) => ({
      [`${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", ...rest }),
    });
    const declare = (dependencies: object) => manifest("node --test", { dependencies });
    const { project, treeWith, job, commit } = await projectOf({
      "package.json": declare({ built: "file:built" }),
      ".npmrc": "install-links=true",
      ...local("built", { scripts: { postinstall: 'echo "proxy=[$HTTPS_PROXY]" > made.txt' } }),
    });
    const made = await CHECK_HANDLERS.run({ commit, command: "cat node_modules/built/made.txt", keep: false }, job);
    expect(made.output).toBe("proxy=[]");
    const swapping = await treeWith({
      "package.json": declare({ built: "file:built", fake: "file:fake" }),
      ...local("fake", { bin: { node: "node.js" } }),
      "fake/node.js": "#!/bin/sh\n",
    });
    await expect(project.environment(swapping)).rejects.toThrow("would replace the program `node`");
  });

  it("compiles a native add-on only once something needs it", async () => {
    const { job, commit } = await projectOf({
      "package.json": manifest("node --test", { dependencies: { addon: "file:addon" } }),
      ".npmrc": "install-links=true",
      "addon/package.json": JSON.stringify({ name: "addon", version: "1.0.0", scripts: { install: "touch index.js" } }),
      "addon/binding.gyp": "{}",
    });
    const exitCode = async (command: string) =>
      (await CHECK_HANDLERS.run({ commit, command, keep: false }, job)).exit_code;
    expect(await exitCode("test -e node_modules/*/index.js")).toBe(1);
    expect(await exitCode(`node -e 'require("addon")'`)).toBe(0);
    expect(await exitCode("test -e node_modules/*/index.js")).toBe(0);
  });

  it("counts type errors against the tree that is checked, whatever tsc remembers of the base", async () => {
    const { project, tree, treeWith } = await projectOf({
      "package.json": manifest("tsc", { devDependencies: { typescript: "5.8.3" } }),
      "tsconfig.json": JSON.stringify({ compilerOptions: { noEmit: true, lib: ["es5"], skipLibCheck: true } }),
      "a.ts": "export const a = 1;",
      "b.ts": 'import { a } from "./a";\nexport const b: number = a;',
    });
    expect((await project.baseline()).checks).toMatchObject([{ name: "types", passed: true }]);
    const checks = await (await project.environment(tree)).check(await treeWith({ "a.ts": 'export const a = "";' }));
    expect(checks).toMatchObject([{ passed: false, errors: [{ file: "b.ts", line: 2 }] }]);
  });

  it("checks a workspace with those that depend on it, each against a fresh build", async () => {
    const member = (name: string, rest: object) => manifest("node --test", { name, ...rest });
    const { project, tree, treeWith } = await projectOf({
      "package.json": manifest("npm test --workspaces", { workspaces: ["packages/*"] }),
      "packages/core/package.json": member("core", { main: "out.js", scripts: { build: "cp in.js out.js" } }),
      "packages/core/in.js": "module.exports = 1;",
      "packages/web/package.json": member("web", { dependencies: { core: "*" } }),
      "packages/web/test.js": 'require("node:test")("one", () => require("node:assert").equal(require("core"), 1));',
      "packages/other/package.json": member("other", {}),
      "packages/other/test.js": usesDependency("node:fs"),
    });
    expect(statuses((await project.baseline()).tests)).toEqual({
      "packages/web/test.js: one": "passed",
      "packages/other/test.js: loads": "passed",
    });
    const packages = project.affectedPackages(["packages/core/in.js"]);
    expect(packages).toEqual([".", "packages/core", "packages/web"]);
    const run = await (await project.environment(tree)).test(
      await treeWith({ "packages/core/in.js": "module.exports = 2;" }),
      { packages },
    );
    expect(statuses(run)).toEqual({ "packages/web/test.js: one": "failed" });
  });
});

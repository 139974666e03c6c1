import { describe, expect, it } from "vitest";
import { CHECK_HANDLERS } from "../../containers/runner/checks/handlers.ts";
import { manifest, needs, projectOf, statuses, troubles } from "./checks-support.ts";

const HEAD = 'const { test, describe, it } = require("node:test"); const assert = require("node:assert");\n';
const PASSING = `${HEAD}test("works", () => {});`;
const NODE = { "package.json": manifest("node --test") };

describe.concurrent("node:test", () => {
  it("reports each test under a stable name, with its file", async () => {
    const { project, tree } = await projectOf({
      ...NODE,
      "test/a.test.js": `${HEAD}
        describe("sum", () => { it("adds", () => {}); it("adds", () => assert.equal(1, 2)); it.skip("later"); });
        test("outer", async (t) => { await t.test("inner", () => {}); });`,
      "test/helper.js": "exports.help = 1;",
      "test/plain.js": 'require("node:assert").ok(true);',
    });
    const { tests } = await project.baseline();
    expect(statuses(tests)).toEqual({
      "test/a.test.js: sum > adds": "passed",
      "test/a.test.js: sum > adds #2": "failed",
      "test/a.test.js: sum > later": "skipped",
      "test/a.test.js: outer": "passed",
      "test/a.test.js: outer > inner": "passed",
      "test/plain.js: test/plain.js": "passed",
    });
    expect(tests.broken).toEqual([]);
    expect(tests.tests[1]?.message).toContain("1 == 2");
    const selected = await (await project.environment(tree)).test(tree, { files: ["test/plain.js", "other.js"] });
    expect(Object.keys(statuses(selected))).toEqual(["test/plain.js: test/plain.js"]);
  });

  it("never takes an early exit, a load error or a flood of output for a pass", async () => {
    const { project } = await projectOf({
      ...NODE,
      "test/at-import.js": `process.exit(0); ${PASSING}`,
      "test/midway.js": `${HEAD}test("leaves", () => process.exit(0)); test("unseen", () => assert.fail());`,
      "test/lacks.mjs": 'import { discount } from "../price.mjs";',
      "price.mjs": "export const total = 1;",
      "test/noisy.js": `${HEAD}test("shouts", () => { for (let i = 0; i < 4000; i++) console.log("x".repeat(10000)); });`,
    });
    const { tests } = await project.baseline();
    expect(troubles(tests)).toEqual({
      "test/at-import.js": "crash",
      "test/midway.js": "crash",
      "test/lacks.mjs": "load",
    });
    expect(tests.broken.find(({ kind }) => kind === "load")?.message).toContain("export named 'discount'");
    expect(tests.tests.filter(({ status }) => status === "passed")).toEqual([
      { file: "test/noisy.js", name: "shouts", status: "passed" },
    ]);
  });

  it("runs the tests in front of a known hang again, and does not wait for the hang", async () => {
    const hang = 'test("waits", () => new Promise(() => setInterval(() => console.log("still here"), 50)));';
    const { project, tree, treeWith } = await projectOf({
      ...NODE,
      "agentikas.toml": "[deadlines]\nhang = 4",
      "one.js": "module.exports = 1;",
      "test/fine.js": PASSING,
      "test/stuck.js": `${HEAD}test("first", () => assert.equal(require("../one.js"), 1)); ${hang} test("behind", () => {});`,
    });
    const expected = {
      "test/fine.js: works": "passed",
      "test/stuck.js: first": "passed",
      "test/stuck.js: waits": "not-run",
      "test/stuck.js: behind": "not-run",
    };
    expect(statuses((await project.baseline()).tests)).toEqual(expected);
    const later = await (await project.environment(tree)).test(await treeWith({ "one.js": "module.exports = 2;" }));
    expect(statuses(later)).toEqual({ ...expected, "test/stuck.js: first": "failed" });
    expect(troubles(later)).toEqual({ "test/stuck.js": "hang" });
  });

  it("builds before it tests, and finds tests that only the build makes", async () => {
    const { project, tree, treeWith } = await projectOf({
      "package.json": manifest("", { scripts: { pretest: "cp -r src dist", test: "node --test dist/*.test.js" } }),
      "src/a.test.js": PASSING,
    });
    const changed = await treeWith({ "src/a.test.js": `${HEAD}test("works", () => assert.fail());` });
    const run = await (await project.environment(tree)).test(changed, { files: ["src/a.test.js"] });
    expect(statuses(run)).toEqual({ "dist/a.test.js: works": "failed" });
  });
});

it("runs a gated suite once for its tests and its gate, and again when its tests are asked for again", async () => {
  const { project, tree } = await projectOf({
    "package.json": manifest("./c8 --100 node --test"),
    c8: { content: '#!/bin/sh\necho "run $(od -An -N8 -tx8 /dev/urandom)"; shift; exec "$@"', mode: "100755" },
    "test/a.js": PASSING,
  });
  const environment = await project.environment(tree);
  const [[gate], first] = await Promise.all([environment.check(tree), environment.test(tree)]);
  expect(gate).toMatchObject({ name: "coverage", passed: true, log: expect.stringMatching(/^run /) });
  expect(first.log).toContain(gate?.log);
  expect((await environment.test(tree)).log).not.toContain(gate?.log);
});

describe.concurrent("agentikas.toml", () => {
  const PING = `${HEAD}test("pings", async () => {
    const socket = require("node:net").connect(6379, "127.0.0.1").end("PING\\r\\n");
    assert.match(String(await require("node:events").once(socket, "data")), /PONG/);
  });`;

  it("counts a test that lacks its service as not run, and runs it once the service is declared", async (context) => {
    needs(context, "redis-server");
    const without = await projectOf({ ...NODE, "test/a.js": PING });
    expect(statuses((await without.project.baseline()).tests)).toEqual({ "test/a.js: pings": "not-run" });
    const declared = await projectOf({ ...NODE, "test/a.js": PING, "agentikas.toml": 'services = ["redis"]' });
    expect(statuses((await declared.project.baseline()).tests)).toEqual({ "test/a.js: pings": "passed" });
  });

  it("keeps what the set-up wrote to Postgres for the tests", async (context) => {
    needs(context, "initdb", "psql");
    const { project } = await projectOf({
      "agentikas.toml": `services = ["postgres"]
        setup = "psql -c 'create table seeded as select 42 as n'"
        [[tests]]
        command = "psql -Atc 'select n from seeded' | grep 42"`,
    });
    expect((await project.baseline()).tests).toMatchObject({ broken: [], opaque: [{ passed: true }] });
  });

  it("reads JUnit and TAP from any command, with its variables, and never a report that the tree brought", async () => {
    const report = (name: string) =>
      `<testsuite><testcase classname="a.B" name="${name}"/><testcase name="no"><failure message="x &lt; y"/></testcase></testsuite>`;
    const { project } = await projectOf({
      "a/B.java": "",
      "out/old.xml": report("stale"),
      "run.sh": `echo "${report("$NAME").replaceAll('"', '\\"')}" > out/new.xml`,
      "agentikas.toml": `env = { NAME = "fresh" }
        tests = [{ command = "sh run.sh", junit = "out/*.xml" }, { command = "printf 'ok 1 - tapped\\\\n1..1\\\\n'" }]
        checks = [{ name = "style", command = "echo 'a/B.java:3:1: too plain'; false" }]`,
    });
    const { tests, checks } = await project.baseline();
    expect(statuses(tests)).toEqual({ "a/B.java: a.B > fresh": "passed", ": no": "failed", ": tapped": "passed" });
    expect(tests.tests[1]?.message).toBe("x < y");
    expect(checks).toMatchObject([
      { name: "style", passed: false, errors: [{ file: "a/B.java", line: 3, message: "too plain" }] },
    ]);
  });

  it("says which service did not start", async () => {
    const { project } = await projectOf({
      ...NODE,
      "test/a.js": PASSING,
      "agentikas.toml": 'services = [{ name = "queue", command = "echo no licence; exit 1", port = 4000 }]',
    });
    const { broken } = (await project.baseline()).tests;
    expect(broken).toMatchObject([{ kind: "service", message: expect.stringMatching(/"queue".*no licence/s) }]);
  });
});

describe.concurrent("handlers", () => {
  it("sums up the baseline for a developer", async () => {
    const { job, commit } = await projectOf({
      ...NODE,
      "test/a.js": `${PASSING} test("bad", () => assert.fail());`,
      "test/b.js": "missing();",
    });
    expect(await CHECK_HANDLERS.baseline({ commit }, job)).toEqual({
      passed: 1,
      failed: 1,
      not_run: 1,
      notes: 'Already failing: test/a.js "bad".\nDoes not load: test/b.js.',
    });
  });

  it("names the obstacle when no test is collected or the install fails", async () => {
    const empty = await projectOf(NODE);
    expect((await CHECK_HANDLERS.baseline(empty, empty.job)).obstacle?.code).toBe("no-tests");
    const failing = await projectOf({ ...NODE, "agentikas.toml": 'install = "echo out of disk; false"' });
    const { obstacle } = await CHECK_HANDLERS.baseline(failing, failing.job);
    expect(obstacle).toEqual({ code: "install-failed", message: expect.stringContaining("out of disk") });
  });

  it("runs a developer's command, keeps what it wrote if asked, and shortens its output", async () => {
    const { job, commit, patch } = await projectOf(NODE);
    const input = {
      commit,
      patch: await patch({ "a.txt": "a" }),
      command: "cp a.txt b.txt; seq 100000; exit 3",
      keep: true,
    };
    const result = await CHECK_HANDLERS.run(input, job);
    expect(result.exit_code).toBe(3);
    expect(result.output).toMatch(/^1\n.*left out.*\n100000$/s);
    expect(result.output.length).toBeLessThan(6100);
    expect(result.patch?.files.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
  });
});

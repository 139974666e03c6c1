import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readList } from "../../cli/eval/list.ts";
import { describeResults } from "../../cli/eval/results.ts";
import { branchesOf, commitFiles, git, makeCheckout, scratch } from "../support/git.ts";
import { BIN, cleanEnv } from "../support/instance.ts";
import { startModelServer } from "../support/model-server.ts";
import { scripted } from "../support/script.ts";
import { BRIEF, CART, FILES, PATCH, REQUEST, testFile } from "../support/shop.ts";

function listOf(text) {
  const path = join(scratch(), "tasks.yaml");
  writeFileSync(path, text);
  return path;
}

test("eval judges by tests that the model never saw, and pays nothing for a task that cannot be judged", async () => {
  const repo = makeCheckout(FILES);
  const base = git(repo, "rev-parse", "HEAD");
  const solved = (body, assertion) => {
    commitFiles(repo, {
      "src/cart.js": `${CART}export const withTax = (cents, percent) => ${body};\n`,
      "test/hidden.test.js": testFile("is unseen", assertion),
    });
    return git(repo, "rev-parse", "--short", "HEAD");
  };
  const exact = "cents + (cents * percent) / 100";
  const tasks = [
    ["plain", solved(exact, "assert.equal(cart.withTax(100, 7), 107);")],
    ["vacuous", solved(exact, "assert.equal(cart.itemCount([]), 0);")],
  ].map(([name, solution]) => ({ name, git: repo, base, solution, request: REQUEST }));
  tasks.push({ ...tasks[0], name: "vague", request: "Improve it." });
  // Nothing can be proven by a suite that gives only an exit code.
  git(repo, "reset", "--quiet", "--hard", base);
  commitFiles(repo, {
    "package.json": JSON.stringify({ type: "module", scripts: { test: "sh check.sh" } }),
    "check.sh": "node --test >/dev/null\n",
  });
  tasks.splice(1, 0, {
    ...tasks[0],
    name: "rounded",
    base: git(repo, "rev-parse", "HEAD"),
    solution: solved(`Math.round(${exact})`, "assert.equal(cart.withTax(99, 7), 106);"),
  });

  const feature = { flow: "feature", size: "small" };
  const triage = ({ prompt }) => (prompt.includes("Improve it.") ? { ...feature, question: "What?" } : feature);
  // A change to a workflow is risky, so its plan is put to a person.
  const workflow = { path: ".github/workflows/tax.yml", purpose: "checks" };
  const brief = [{ ...BRIEF, files_to_create: [...BRIEF.files_to_create, workflow] }, BRIEF];
  const model = await startModelServer(scripted({ triage, brief, patch: PATCH }));
  const home = scratch();
  const env = cleanEnv({ AGENTIKAS_HOME: home, ANTHROPIC_API_KEY: "key", ANTHROPIC_BASE_URL: model.url });
  const agentikas = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, [BIN, "eval", ...args], { env, cwd: scratch() }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );

  expect(await agentikas("--tier", "small=x")).toMatchObject({ code: 2, stderr: expect.stringContaining("haiku") });
  const { code, stdout, stderr } = await agentikas(
    listOf(JSON.stringify(tasks)),
    "--json",
    "--tier",
    "haiku=claude-haiku-x",
  );
  expect(code, stderr).toBe(1);
  const report = JSON.parse(stdout);
  expect(report.results).toMatchObject([
    { outcome: "resolved", proven: true, answered: ["approval"], hidden_tests: { expected: 1, missed: [] } },
    { outcome: "unresolved", proven: false, hidden_tests: { missed: ["sh check.sh"] } },
    { outcome: "not-judged", reason: "The hidden tests pass on the base already." },
    { outcome: "unresolved", reason: expect.stringMatching(/clarification.*What\?/s) },
  ]);
  expect(report).toMatchObject({ resolved: 1, judged: 3, calls: model.calls.length });
  expect(report.models).toContain("claude-haiku-x");
  expect(describeResults(report.results)).toMatch(
    /rounded +unresolved +0 of 1 +unproven draft[\s\S]*Resolved 1 of 3 \(33%\) for \$0\.0*[1-9]/,
  );
  expect(model.calls.filter(({ prompt }) => /unseen|hidden\.test|export const withTax/.test(prompt))).toEqual([]);
  expect([branchesOf(repo), readdirSync(home).filter((name) => name.startsWith("eval-"))]).toEqual([["main"], []]);
});

test("a list is read as people write it, and what is wrong with one is named", () => {
  expect(readList().map((task) => task.package)).toContain("fastq");
  const task = (fields) => listOf(`\uFEFF- name: one\r\n  request: Do it\r\n  ${fields.join("\r\n  ")}\r\n`);
  const own = task(["git: .", "base: 0123456", "solution: 1234e56"]);
  expect(readList(own)).toMatchObject([{ git: join(own, ".."), base: "0123456", solution: "1234e56" }]);
  expect(() => readList(own, ["two"])).toThrow('no task "two"');
  expect(() => readList(task(["package: ../folder", "base: 1.0.0", "solution: 1.1.0"]))).toThrow(
    "published npm package",
  );
  expect(() => readList(task(["package: a", "base: 1.0.0", "solution: latest"]))).toThrow("exact versions");
  expect(() => readList(task(["base: a", "solution: b"]))).toThrow('either "package" or "git"');
  expect(() => readList(listOf("- [}"))).toThrow("cannot be read");
});

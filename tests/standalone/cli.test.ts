import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { branchesOf, git, makeCheckout, scratch } from "../support/git.ts";
import { BIN, cleanEnv, startInstance } from "../support/instance.ts";
import { startModelServer } from "../support/model-server.ts";
import { scripted } from "../support/script.ts";
import { FILES, REQUEST, SCRIPT } from "../support/shop.ts";
import { request } from "../support/tenant.ts";

const home = scratch();

async function agentikas(args, { cwd = scratch(), env = {}, input = "" } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: cleanEnv({ AGENTIKAS_HOME: home, ...env }) });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { stdout, stderr, code };
}

test("demo repairs a failed attempt, prints the brief, proof and branch, and says that it is a recording", async () => {
  const { stdout, stderr, code } = await agentikas(["demo"]);

  expect(stderr).toMatch(/verify[\s\S]*check-failed[\s\S]*develop[\s\S]*publish/);
  expect(stdout).toMatch(/Brief: [\s\S]*Proof: proven[\s\S]*types: passed[\s\S]*Branch: [\s\S]*Mock mode/);
  expect(branchesOf(join(home, "sample.git"))).toContain(/Branch: (\S+)/.exec(stdout)[1]);
  expect(code).toBe(0);
});

test("run asks in the terminal, can be resumed, and leaves the checkout as it was", async () => {
  const feature = { flow: "feature", size: "small" };
  const triage = [{ ...feature, question: "Which tax?" }, { ...feature, question: "Rounded?" }, feature];
  const model = await startModelServer(scripted({ ...SCRIPT, triage }));
  const cwd = makeCheckout(FILES, "trunk");
  writeFileSync(join(cwd, "src/cart.js"), "// not committed\n");
  writeFileSync(
    join(cwd, ".env"),
    `\uFEFFANTHROPIC_API_KEY="from-dot-env"\r\nexport ANTHROPIC_BASE_URL=${model.url}\r\n`,
  );

  const first = await agentikas(["run", REQUEST, "--json"], { cwd, input: "Sales tax\n" });
  expect(first.stderr).toMatch(/Uncommitted changes in 2 files are left out[\s\S]*Which tax\?[\s\S]*Rounded\?/);
  expect(first.code).toBe(3);

  const second = await agentikas(["run", "--task", JSON.parse(first.stdout).id, "No"], { cwd });
  expect(second.stdout).toMatch(
    /Branch: agentikas\/\S+\n {2}src\/cart.js \+4 -0[\s\S]*Cost: \$0\.\d+ in [56] model calls/,
  );
  expect(second.code).toBe(0);
  expect(model.calls[0].headers.authorization).toBe("Bearer from-dot-env");
  expect(git(cwd, "branch", "--show-current")).toBe("trunk");
  expect(branchesOf(cwd)).toHaveLength(2);
  expect(readFileSync(join(cwd, "src/cart.js"), "utf8")).toBe("// not committed\n");
});

test("Ctrl-C cancels the task, so that it spends nothing at the next start", async () => {
  const asked = Promise.withResolvers();
  const model = await startModelServer(() => new Promise(() => asked.resolve()));
  const env = cleanEnv({ AGENTIKAS_HOME: home, ANTHROPIC_API_KEY: "key", ANTHROPIC_BASE_URL: model.url });
  const child = spawn(process.execPath, [BIN, "run", REQUEST], {
    cwd: makeCheckout(FILES),
    env,
    detached: true,
    stdio: "ignore",
  });
  await asked.promise;
  process.kill(-child.pid, "SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);

  const { url, stop } = await startInstance({ AGENTIKAS_HOME: home });
  const [{ id }] = (await request(url, "GET", "/t/local/tasks")).json.tasks;
  const { json } = await request(url, "GET", `/t/local/tasks/${id}`);
  await stop();
  model.close();
  expect(json.state).toBe("canceled");
});

test("what cannot start says why", async () => {
  const { url, close } = await startModelServer(() => ({}));
  const broken = scratch();
  writeFileSync(join(broken, "team.yaml"), "tiers: {}");
  // As rustup's is, before a toolchain has been installed.
  writeFileSync(join(broken, "cargo"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const cases = [
    [["start"], { PORT: new URL(url).port }, 2, /Port \d+ is in use/],
    [["start"], { AGENTIKAS_MODE: "lve" }, 2, /AGENTIKAS_MODE: .*"live"/],
    [["run", "Do it"], {}, 2, /not a git repository/],
    [["validate", broken], {}, 1, /bad-field: roster/],
    [["doctor"], {}, 1, /fail +models +No model is configured/],
    [["doctor"], { LOCAL_LLM_URL: url, LOCAL_LLM_MODEL: "small" }, 0, /gap +web search/],
    [["doctor"], { PATH: `${broken}:${process.env.PATH}` }, 1, /gap +\w+ +No cargo on PATH/],
  ];
  for (const [args, env, code, said] of cases) {
    const result = await agentikas(args, { env });
    expect([args, result.code, result.stdout + result.stderr]).toEqual([args, code, expect.stringMatching(said)]);
  }
  close();
});

// No Docker engine is needed: `docker` is a script that starts the real runner on a home of its own.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { runnerProgram } from "../../cli/docker-runner.ts";
import { claimPort } from "../../cli/instance/children.ts";
import { failure, MAIN, startRunner } from "./servers.ts";
import { git, makeRepository, temporaryFolder } from "./support.ts";

const folder = temporaryFolder();
const calls = () => readFileSync(join(folder, "calls"), "utf8");
const FRONT = join(import.meta.dirname, "../../cli/docker/front.ts");
let runner: Awaited<ReturnType<typeof startRunner>>;

beforeAll(async () => {
  const port = await claimPort(0);
  const script = `#!/bin/sh
    echo "$*" >> ${folder}/calls
    case $1 in
      run) RUNNER_HOME=${folder}/volume RUNNER_PORT=${port} exec ${process.execPath} ${MAIN};;
      port) echo 127.0.0.1:${port};;
      image) exit 1;;
    esac`;
  writeFileSync(join(folder, "docker"), script, { mode: 0o755 });
  runner = await startRunner({ PATH: `${folder}:${process.env.PATH}` }, { program: FRONT });
});
afterEach(() => vi.unstubAllEnvs());

async function change(url: string, repo: string, branch = "agentikas/x") {
  const caller = { scope: { tenant: "acme", repo }, access: { url, trusted: true } };
  const base = await runner.job(caller, "resolve", {});
  const { commit } = base;
  const { patch } = await runner.job(caller, "stage", { commit, edits: [{ path: "new", content: "x" }] });
  const publish = () =>
    runner.job(caller, "publish", { commit, patch, tested_tree: patch.tree, branch, message: "Go" });
  return { base, publish };
}

it("takes Docker only where bubblewrap cannot be had, and says what to do with neither", async () => {
  const ask = async () => false;
  expect(await runnerProgram({ ask })).toBe(MAIN);
  const bare = join(temporaryFolder(), "bin");
  mkdirSync(bare);
  vi.stubEnv("PATH", bare);
  await expect(runnerProgram({ ask })).rejects.toMatchObject(failure("no-confinement", /Install bubblewrap/));
  symlinkSync(join(folder, "docker"), join(bare, "docker"));
  expect(await runnerProgram({ ask })).toBe(FRONT);
  const image = /^build --tag (\S+)/m.exec(calls())?.[1];
  expect(calls()).toMatch(new RegExp(`^run .* --user=agent .*--publish=127.0.0.1::8080 .* ${image}$`, "m"));
  expect(calls()).not.toContain(runner.token);
});

it("carries a repository in and its branch back, and follows it as it moves", async () => {
  const repository = makeRepository({ a: "1" }, { branch: "trunk" });
  const first = await change(repository.url, "bare");
  expect(first.base).toEqual({ commit: repository.commit, branch: "trunk" });
  const pushed = await first.publish();
  expect(git(repository.url, ["rev-parse", "agentikas/x"])).toBe(pushed.commit);
  expect(await first.publish()).toEqual(pushed);

  const moved = repository.add({ a: "2" });
  const second = await change(repository.url, "bare");
  expect(second.base.commit).toBe(moved);
  await expect(second.publish()).rejects.toMatchObject(failure("branch-moved"));
  git(repository.url, ["update-ref", "refs/heads/trunk", repository.commit]);
  expect((await change(repository.url, "bare")).base.commit).toBe(repository.commit);
  git(repository.url, ["fsck"]);
});

it("leaves a shallow checkout as it was, but for the new branch", async () => {
  const repository = makeRepository({ a: "1" });
  const head = repository.add({ a: "2" });
  const checkout = temporaryFolder();
  git("/", ["clone", "--depth=1", `file://${repository.url}`, checkout]);
  const { commit } = await (await change(checkout, "shallow")).publish();
  expect(git(checkout, ["rev-parse", "agentikas/x", "agentikas/x^", "HEAD"])).toBe(`${commit}\n${head}\n${head}`);
  expect(git(checkout, ["status", "--short"])).toBe("");
  await expect(change(temporaryFolder(), "none")).rejects.toMatchObject(failure("repo-unreachable"));
});

it("stops the container when the launcher goes", async () => {
  expect(await runner.health()).toMatchObject({ confined: true });
  runner.child.stdin.end();
  expect(await runner.exited).toEqual([0, null]);
});

import { chmodSync, chownSync, globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { findProgram } from "../../containers/runner/confinement/toolchains.ts";
import { run } from "../../containers/runner/workspace/files.ts";
import { serveGit } from "../support/http.ts";
import { failure, MAIN, startRunner } from "./servers.ts";
import { makeRepository, temporaryFolder } from "./support.ts";

const repository = makeRepository({ "a.txt": "a\n" });
const { commit } = repository;
const caller = { scope: { tenant: "acme", repo: "app", task: "task" }, access: { url: repository.url, trusted: true } };
const PATIENTLY = { timeout: 60_000 };

function processesWith(marker: string): string[] {
  return globSync("/proc/[0-9]*/cmdline").filter((file) => {
    try {
      return readFileSync(file, "utf8").includes(marker);
    } catch {
      return false;
    }
  });
}

function folderWith(files: Record<string, string>): string {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(join(folder, path, ".."), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: 0o755 });
  }
  return folder;
}

it.each(["stdin", "SIGTERM", "SIGKILL"] as const)("leaves no process behind when stopped by %s", async (how) => {
  const runner = await startRunner();
  const marker = `600.${process.pid}`;
  const input = { commit, command: `setsid sleep ${marker} & sleep ${marker}` };
  await runner.call("/jobs", { ...caller, id: "long", operation: "run", input, wait_ms: 0 });
  await vi.waitFor(() => expect(processesWith(`sleep\0${marker}`)).toHaveLength(2), PATIENTLY);
  if (how === "stdin") runner.child.stdin.end();
  else runner.child.kill(how);
  await runner.exited;
  await vi.waitFor(() => expect(processesWith(marker)).toEqual([]), PATIENTLY);
  if (how === "SIGKILL") await (await startRunner({ RUNNER_HOME: runner.home })).call("/sweep", {});
  expect(readdirSync(join(runner.home, "scratch"))).toEqual([]);
});

it("cancels a job that waits for a slot without waiting for it", async () => {
  const runner = await startRunner({ RUNNER_COMMANDS: "1" });
  const marker = `601.${process.pid}`;
  const send = (task: string) => {
    const input = { commit, command: `sleep ${marker}` };
    return runner.call("/jobs", {
      ...caller,
      scope: { ...caller.scope, task },
      id: task,
      operation: "run",
      input,
      wait_ms: 0,
    });
  };
  await send("first");
  await vi.waitFor(() => expect(processesWith(`sleep\0${marker}`)).toHaveLength(1), PATIENTLY);
  await send("second");
  await vi.waitFor(() => expect(globSync("scratch/*/top", { cwd: runner.home })).toHaveLength(2), PATIENTLY);
  expect(await runner.call("/cancel", { tenant: "acme", task: "second" })).toEqual({ canceled: 1 });
  expect(await send("first")).toEqual({ status: "running" });
});

it("runs no repository code when the canary gets out, but still answers questions", async () => {
  const real = findProgram("bwrap");
  const leaky = `#!/bin/bash\nfor a; do args+=("$a"); [ "$a" = --unshare-all ] && args+=(--share-net); done\nexec ${real} "\${args[@]}"\n`;
  const runner = await startRunner({ PATH: `${folderWith({ bwrap: leaky })}:${process.env.PATH}` });
  expect(await runner.health()).toMatchObject({
    confined: false,
    problem: expect.stringMatching(/server on the host/),
  });
  await expect(runner.job(caller, "run", { commit, command: "true" })).rejects.toMatchObject(failure("no-confinement"));
  expect(await runner.job(caller, "resolve", {})).toMatchObject({ commit });
});

it("keeps commands from the terminal that it was started in", async () => {
  const runner = await startRunner({}, { terminal: true });
  const { output } = await runner.job(caller, "run", { commit, command: "echo typed > /dev/tty" });
  expect(output).toMatch(/No such device/);
});

it("runs no repository code whose signals would reach the runner", async () => {
  const groupless = `#!/bin/bash\nfor a; do [ "$a" = timeout ] && args+=(nice -n) || args+=("$a"); done\nexec ${findProgram("bwrap")} "\${args[@]}"\n`;
  const runner = await startRunner({ PATH: `${folderWith({ bwrap: groupless })}:${process.env.PATH}` });
  expect(await runner.health()).toMatchObject({ confined: false, problem: expect.stringMatching(/signals reach/) });
});

it("shows the toolchains in a home folder and nothing else of it, caps memory, and bounds its cache", async () => {
  const home = folderWith({
    ".cargo/bin/cargo": "#!/bin/sh\necho my cargo\n",
    ".cargo/credentials.toml": "token",
    ".npmrc": "token",
    "project/node_modules/.bin/npm": "#!/bin/sh\necho wrong npm\n",
  });
  chmodSync(home, 0o700);
  const PATH = `${home}/project/node_modules/.bin:${home}/.cargo/bin:${process.env.PATH}`;
  const runner = await startRunner({ HOME: home, PATH, RUNNER_MEMORY_MB: "800", RUNNER_CACHE_MB: "0" });
  const inside = async (command: string) => (await runner.job(caller, "run", { commit, command })).output;
  expect((await inside(`cargo; cd ${home}; find . -type f; touch .cargo/bin/x`)).trim()).toMatch(
    /^my cargo\n\.\/\.cargo\/bin\/cargo\n.*Read-only file system$/,
  );
  expect(await inside("dd if=/dev/null of=/dev/null bs=2G && echo reserved")).toMatch(/^reserved$/m);
  expect(await inside("for i in 1 2 3; do dd if=/dev/zero bs=300M count=1 | sleep 600 & done; wait")).toMatch(
    /over 800 MiB/,
  );

  expect(await runner.call("/sweep", {})).toMatchObject({ cache_bytes: 0 });
  expect(globSync("tenants/*/*/*", { cwd: runner.home })).toEqual([]);
  expect((await inside("cat a.txt")).trim()).toBe("a");
});

it("works for a user who is not root", async ({ skip }) => {
  skip(process.getuid?.() !== 0, "every other test shows it");
  const user = { uid: 54321, gid: 54321 };
  const readable = await run("test", ["-r", MAIN, "-a", "-x", process.execPath], user).catch(() => false);
  skip(!readable, "only root can read this checkout");
  const home = temporaryFolder();
  chownSync(home, user.uid, user.gid);
  const runner = await startRunner({ RUNNER_HOME: join(home, "runner"), HOME: home }, user);
  const remote = { ...caller, access: { url: (await serveGit(repository)).url, trusted: true } };
  const { patch } = await runner.job(remote, "stage", { commit, edits: [{ path: "a.txt", delete: true }] });
  const command = "test ! -e a.txt && echo b > b.txt && mkdir -p ~/x/y && chmod -R a-w ~/x";
  const result = await runner.job(remote, "run", { commit, patch, command, keep: true });
  expect(
    result.patch?.files.map(({ path }) => path),
    result.output,
  ).toEqual(["a.txt", "b.txt"]);
  expect(readdirSync(join(home, "runner/scratch"))).toEqual([]);
  await runner.call("/forget", { tenant: "acme" });
  expect(globSync("tenants/*", { cwd: runner.home })).toEqual([]);
});

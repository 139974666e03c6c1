import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { LIMITS } from "#core/limits.ts";
import { makeJob, setUp } from "./support.ts";
import { output, workspaceSuite } from "./workspace-suite.ts";

workspaceSuite(true);

it("checks out one commit's files for all the trees near it", async ({ skip }) => {
  const { job, tree, patch, repository } = await setUp({ a: "1" });
  const next = await job.mirror.treeOf({ commit: repository.add({ a: "3" }) });
  for (const each of [(await patch({ a: "2" })).tree, tree, next]) {
    await using workspace = await job.workspace(each);
    expect(await output(workspace, "cat a; git status --short")).toBe(String(await job.mirror.read(each, "a")));
  }
  skip(!existsSync(join(job.cacheDir, "../deltas")), "this machine's bubblewrap has no overlays");
  expect(readdirSync(join(job.cacheDir, "../checkouts"))).toEqual([tree]);
});

it("stops a command at its deadline, when it falls silent, and when it is cancelled", async () => {
  const { job, tree } = await setUp({ a: "1" });
  await using workspace = await job.workspace(tree);
  const stopped = { exitCode: null, timedOut: true };
  expect(await workspace.run({ script: "trap '' TERM; sleep 600", deadlineMs: 200 })).toMatchObject(stopped);
  expect(await workspace.run({ script: "sleep 600", deadlineMs: 600_000, idleMs: 200 })).toMatchObject(stopped);
  const signal = AbortSignal.timeout(200);
  await expect(workspace.run({ script: "sleep 600", deadlineMs: 600_000, signal })).rejects.toThrow(/timeout/);
});

it("stops a command at any moment of its start, and keeps its signals to itself", async () => {
  const { job, tree } = await setUp({ a: "1" });
  await using workspace = await job.workspace(tree);
  for (let deadlineMs = 1; deadlineMs < 80; deadlineMs += 3) {
    expect(await workspace.run({ script: "sleep 600", deadlineMs })).toMatchObject({ timedOut: true });
  }
  expect(await output(workspace, "trap '' TERM; kill 0; echo alive")).toBe("alive");
});

it("ends a command's background processes with it, and keeps both ends of a flood", async () => {
  const { job, tree } = await setUp({ "dir/a": "1" });
  await using workspace = await job.workspace(tree);
  await output(workspace, "setsid flock /tmp/lock sleep 600 & while flock -n /tmp/lock true; do :; done");
  await output(workspace, "flock -n /tmp/lock true");
  const script = 'echo "$WORD" $PWD; head -c 40000000 /dev/zero; echo last > /dev/stderr; exit 3';
  const result = await workspace.run({ script, cwd: "dir", env: { WORD: "$(first)" }, deadlineMs: 60_000 });
  expect(result.exitCode).toBe(3);
  expect(result.output.length).toBeLessThanOrEqual(LIMITS.logBytes);
  expect(result.output.replaceAll("\0", "")).toMatch(
    /^\$\(first\) \/work\/dir\n\n\[\d+ bytes of output left out]\nlast\n$/,
  );
});

it("says so when a command is too long to start", async () => {
  const { job, tree } = await setUp({ a: "1" });
  await using workspace = await job.workspace(tree);
  const result = await workspace.run({ script: `echo ${"x".repeat(200_000)}`, deadlineMs: 60_000 });
  expect(result).toMatchObject({ exitCode: 126, output: expect.stringContaining("Put it in a file") });
});

it("shares a cached value's computation until the last job that wants it is cancelled", async () => {
  const { repository } = await setUp({ a: "1" });
  const [first, second] = [new AbortController(), new AbortController()];
  const started = Promise.withResolvers<AbortSignal>();
  const compute = ({ signal }) => {
    started.resolve(signal);
    return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  };
  const waits = [first, second].map(({ signal }) => makeJob(repository, { signal }).cached("key", compute));
  const shared = await started.promise;
  first.abort(new Error("first"));
  await expect(waits[0]).rejects.toThrow("first");
  expect(shared.aborted).toBe(false);
  second.abort(new Error("second"));
  await expect(waits[1]).rejects.toThrow("second");
  expect(await makeJob(repository).cached("key", async () => 1)).toBe(1);
  expect(await makeJob(repository).cached("key", async () => 2)).toBe(1);
  expect(await makeJob(repository, { tenant: "other" }).cached("key", async () => 3)).toBe(3);
});

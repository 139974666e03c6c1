// What any runner must do, over HTTP alone. RUNNER_CONTRACT_URL and RUNNER_CONTRACT_TOKEN point it at another one,
// which must be able to reach this machine's loopback address.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { diffText, type Edit } from "#core/schemas/patch.ts";
import { serve, serveGit } from "../support/http.ts";
import { clientOf, failure, startRunner } from "./servers.ts";
import { type Files, git, makeRepository } from "./support.ts";

const TOKEN = "Bearer forge-token-0123456789";
const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
let runner: ReturnType<typeof clientOf>;

beforeAll(async () => {
  const { RUNNER_CONTRACT_URL: url, RUNNER_CONTRACT_TOKEN: token = "" } = process.env;
  runner = url ? clientOf(url, token) : await startRunner();
});

const callerOf = (url: string, access = {}) => ({
  scope: { tenant: crypto.randomUUID(), repo: "app", task: "task" },
  access: { url, trusted: true, authorization: TOKEN, ...access },
});

async function project(files: Files = { "a.txt": LINES }, options = {}) {
  const repository = makeRepository(files, options);
  const { commit } = repository;
  const forge = await serveGit(repository, TOKEN);
  const caller = callerOf(forge.url);
  const stage = async (...edits: Edit[]) => (await runner.job(caller, "stage", { commit, edits })).patch;
  const swap = (old_text: string, new_text: string) => stage({ path: "a.txt", old_text, new_text });
  const publish = (patch, more = {}) =>
    runner.job(caller, "publish", {
      commit,
      patch,
      tested_tree: patch.tree,
      branch: "agentikas/x",
      message: "Do it",
      ...more,
    });
  return { repository, commit, forge, caller, stage, swap, publish };
}

describe("the door", () => {
  it.each(["/jobs", "/cancel", "/forget", "/sweep", "/health"])("keeps %s behind the token", async (path) => {
    expect((await clientOf(runner.url, "wrong").post(path, {})).status).toBe(401);
  });

  it("names what is wrong with a job", async () => {
    const caller = callerOf("/nowhere");
    expect(await runner.call("/jobs", { id: 1 })).toMatchObject({ error: { code: "bad-request" } });
    await expect(runner.job(caller, "constructor" as never, {} as never)).rejects.toMatchObject(failure("job-invalid"));
    await expect(runner.job(caller, "facts", { commit: "--x" })).rejects.toMatchObject(
      failure("job-invalid", /commit/),
    );
  });

  it("starts a job once, keeps its result for its own tenant, and retries a failure", async () => {
    const { repository, commit, caller } = await project();
    const job = { ...caller, id: "same", operation: "resolve", input: { branch: "later" }, wait_ms: 60_000 };
    expect(await runner.call("/jobs", job)).toMatchObject({ status: "failed", failure: { code: "branch-missing" } });
    const first = repository.add({ b: "1" }, { branch: "later", from: commit });
    expect((await runner.call("/jobs", job)).output.commit).toBe(first);
    const second = repository.add({ b: "2" }, { branch: "later" });
    expect((await runner.call("/jobs", job)).output.commit).toBe(first);
    expect((await runner.call("/jobs", { ...job, scope: callerOf("").scope })).output.commit).toBe(second);
  });

  it("answers a poll while a job runs, and cancels only the task that is named", async () => {
    const silent = await serve(() => {});
    const job = { ...callerOf(`${silent.url}/app.git`), id: "slow", operation: "resolve", input: {}, wait_ms: 1 };
    expect(await runner.call("/jobs", job)).toEqual({ status: "running" });
    expect(await runner.call("/cancel", { tenant: job.scope.tenant, task: "other" })).toEqual({ canceled: 0 });
    expect(await runner.call("/cancel", { tenant: "other", task: "task" })).toEqual({ canceled: 0 });
    expect(await runner.call("/cancel", job.scope)).toEqual({ canceled: 1 });
  });

  it("keeps caches per tenant, and forgets them", async () => {
    const { commit, caller } = await project();
    const stat = (who) => runner.job(who, "stat", { commit, paths: ["a.txt"] });
    const locked = { ...caller, access: { ...caller.access, authorization: "Bearer other" } };
    await stat(caller);
    expect(await stat(locked)).toEqual({ kinds: ["file"] });
    await expect(stat({ ...locked, scope: callerOf("").scope })).rejects.toMatchObject(failure("repo-auth"));
    await runner.call("/forget", { tenant: caller.scope.tenant });
    await expect(stat(locked)).rejects.toMatchObject(failure("repo-auth"));
    expect(await stat(caller)).toEqual({ kinds: ["file"] });
  });
});

describe("resolve", () => {
  it.each(["sha1", "sha256"])("follows any default branch, in %s", async (format) => {
    const { repository, commit, caller, swap, publish } = await project(undefined, { branch: "release/ü", format });
    expect(await runner.job(caller, "resolve", {})).toEqual({ commit, branch: "release/ü" });
    const next = repository.add({ b: "" });
    expect((await runner.job(caller, "resolve", {})).commit).toBe(next);
    await publish(await swap("1", "one"));
    git(repository.url, ["fsck", "--strict"]);
  });

  it("tells an empty repository, a wrong token, a wrong address and an outage apart", async () => {
    const { repository, forge, caller } = await project();
    const resolve = (who) => runner.job(who, "resolve", {});
    const answering = async (status) => callerOf((await serve((_, response) => response.writeHead(status).end())).url);
    await expect(resolve(callerOf(forge.url, { authorization: "Bearer x" }))).rejects.toMatchObject(
      failure("repo-auth"),
    );
    await expect(resolve(await answering(404))).rejects.toMatchObject(failure("repo-unreachable", /not found/));
    await expect(resolve(await answering(503))).rejects.toMatchObject(failure("repo-unreachable", /503/, true));
    await expect(resolve(callerOf("ext::true"))).rejects.toMatchObject(failure("repo-unreachable", /must be https/));
    git(repository.url, ["update-ref", "-d", "refs/heads/main"]);
    await expect(resolve(caller)).rejects.toMatchObject(failure("repo-empty"));
  });

  it("lets only the admin's repositories be local or private", async () => {
    const { repository, forge } = await project();
    const byName = forge.url.replace("127.0.0.1", "localhost");
    for (const url of [
      repository.url,
      `file://${repository.url}`,
      forge.url,
      byName,
      `ssh://127.0.0.1:${forge.port}/a`,
    ]) {
      const attempt = runner.job(callerOf(url, { trusted: false }), "resolve", {});
      await expect(attempt).rejects.toMatchObject(failure("repo-unreachable", /admin token/));
    }
    expect(forge.requests).toEqual([]);
  });

  it("does not carry a token through a redirect", async () => {
    const { forge } = await project();
    const moved = await serve((request, response) =>
      response.writeHead(301, { location: new URL(request.url ?? "", forge.url).href }).end(),
    );
    const attempt = runner.job(callerOf(`${moved.url}/app.git`), "resolve", {});
    await expect(attempt).rejects.toMatchObject(failure("repo-unreachable", /redirects/));
    expect(forge.requests).toEqual([]);
  });
});

describe("patches", () => {
  it("rebuilds a patch in a cache that has never seen it, and refuses one that lies", async () => {
    const { commit, forge, stage, swap } = await project({
      "a.txt": LINES,
      link: { mode: "120000", content: "a.txt" },
    });
    const patch = await stage({ path: "new dir/é\t.txt", content: "x\r\n" }, { path: "a.txt", delete: true });
    const paths = ["new dir", "./new dir/é\t.txt", "a.txt", "link", "link/x", "../x", ".git/config"];
    expect((await runner.job(callerOf(forge.url), "stat", { commit, patch, paths })).kinds).toEqual([
      "directory",
      "file",
      "missing",
      "link",
      "invalid",
      "invalid",
      "invalid",
    ]);
    const lie = { ...patch, tree: (await swap("1", "one")).tree };
    await expect(runner.job(callerOf(forge.url), "stat", { commit, patch: lie, paths })).rejects.toMatchObject(
      failure("patch-invalid"),
    );
  });

  it("combines patches, and names conflicts", async () => {
    const { commit, caller, swap } = await project();
    const [first, last, rival] = [await swap("1", "one"), await swap("9", "nine"), await swap("1", "uno")];
    const clean = await runner.job(caller, "combine", { commit, patches: [first, last] });
    expect(clean).toMatchObject({ conflicts: [], patch: { files: [{ path: "a.txt", added: 2, removed: 2 }] } });
    expect((await runner.job(caller, "combine", { commit, patches: [first, rival, last] })).conflicts).toEqual([
      "a.txt",
    ]);
  });

  it("merges another head, with a patch on it or with conflict markers", async () => {
    const { repository, commit, caller, swap } = await project();
    const moved = repository.add({ "a.txt": LINES.replace("1", "one") });
    const carried = await runner.job(caller, "merge", { commit: moved, head: commit, patch: await swap("9", "nine") });
    expect(carried).toMatchObject({ conflicts: [], patch: { files: [{ added: 1, removed: 1 }] } });
    const head = repository.add({ "a.txt": LINES.replace("1", "uno") }, { branch: "side", from: commit });
    const clash = await runner.job(caller, "merge", { commit: moved, head });
    expect(clash.conflicts).toEqual(["a.txt"]);
    expect(diffText(clash.patch)).toMatch(/\+<{7}.*\n one\n\+={7}\n\+uno/);
  });
});

describe("publish", () => {
  it("pushes the tested tree once, however often it is asked", async () => {
    const { repository, commit, swap, publish } = await project();
    const patch = await swap("1", "one");
    const pushed = await publish(patch);
    expect(await publish(patch, { message: "Again" })).toEqual(pushed);
    expect(git(repository.url, ["log", "-1", "--format=%H %T %P %s", "agentikas/x"])).toBe(
      `${pushed.commit} ${patch.tree} ${commit} Do it`,
    );
    expect(git(repository.url, ["rev-parse", "main"])).toBe(commit);
  });

  it("refuses another tree, another branch, and a branch that moved", async () => {
    const { repository, commit, swap, publish } = await project();
    const patch = await swap("1", "one");
    await expect(publish(patch, { tested_tree: commit })).rejects.toMatchObject(failure("tree-untested"));
    for (const branch of ["main", "agentikas/../main", "agentikas/x:main", "agentikas/", "agentikas/*"]) {
      await expect(publish(patch, { branch })).rejects.toMatchObject(failure("push-refused", /under agentikas/));
    }
    const theirs = repository.add({ b: "" }, { branch: "agentikas/x", from: commit });
    await expect(publish(patch)).rejects.toMatchObject(failure("branch-moved"));
    git(repository.url, ["symbolic-ref", "HEAD", "refs/heads/agentikas/x"]);
    await expect(publish(patch, { parents: [theirs] })).rejects.toMatchObject(failure("push-refused", /default/));
    expect(git(repository.url, ["for-each-ref", "--format=%(objectname)"])).toBe(`${theirs}\n${commit}`);
  });

  it("records a merge even when it changes no file", async () => {
    const { repository, commit, stage, publish } = await project();
    const other = repository.add({});
    git(repository.url, ["update-ref", "refs/heads/agentikas/x", commit]);
    const patch = await stage();
    const merged = await publish(patch, { parents: [commit, other] });
    expect(git(repository.url, ["log", "-1", "--format=%P", "agentikas/x"])).toBe(`${commit} ${other}`);
    expect(await publish(patch, { parents: [commit, other] })).toEqual(merged);
  });

  it("gives the forge's reason for a refusal, without the token", async () => {
    const { repository, swap, publish } = await project();
    const reason = "refusing to update workflow .github/workflows/ci.yml without workflows permission";
    writeFileSync(join(repository.url, "pre-receive"), `#!/bin/sh\necho "${reason} ${TOKEN}"; exit 1`, { mode: 0o755 });
    git(repository.url, ["config", "core.hooksPath", repository.url]);
    const error = await publish(await swap("1", "one")).catch((thrown) => thrown);
    expect(error).toMatchObject(failure("push-refused", /ci\.yml.*give the token the `workflows` permission/));
    expect(error.message).not.toContain("forge-token");
  });
});

describe("run", () => {
  it("runs in a throw-away copy with no secret, and keeps files when asked", async () => {
    const { commit, caller, swap } = await project();
    const patch = await swap("1", "one");
    const run = (command: string, keep = false) => runner.job(caller, "run", { commit, patch, command, keep });
    const first = await run("head -1 a.txt; rm a.txt; env; setsid sleep 600 & exit 3");
    expect(first).toMatchObject({ exit_code: 3, output: expect.stringMatching(/^one$/m) });
    expect(first.output).not.toMatch(new RegExp(`${runner.token}|forge-token`));
    const kept = await run("cp a.txt b.txt", true);
    expect(kept.patch?.files.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
  });

  it("keeps repository code off the network", async ({ skip }) => {
    skip((await runner.health()).engine === "instance", "this runner leaves that to the platform");
    const { commit, forge, caller } = await project();
    const command = `bash -c ': </dev/tcp/127.0.0.1/${forge.port}'`;
    expect((await runner.job(caller, "run", { commit, command })).output).toMatch(/refused/);
  });
});

it("answers questions about the code", async () => {
  const { commit, caller } = await project({ "sum.ts": "export function total() {}\n" });
  expect((await runner.job(caller, "search", { commit, pattern: "tot.l" })).text).toContain("sum.ts");
  expect((await runner.job(caller, "context", { commit, query: "total", budget_tokens: 500 })).paths).toEqual([
    "sum.ts",
  ]);
});

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { publish, resolve } from "../../containers/runner/git/branches.ts";
import { run } from "../../containers/runner/workspace/files.ts";
import { serveGit } from "../support/http.ts";
import { failure } from "./servers.ts";
import { git, makeJob, makeRepository, temporaryFolder } from "./support.ts";

function clone(url: string, ...flags: string[]): string {
  const folder = join(temporaryFolder(), "my checkout");
  git("/", ["clone", "--template=", ...flags, `file://${url}`, folder]);
  return folder;
}

async function publishChange(url: string) {
  const job = makeJob({ url });
  const { commit, branch } = await resolve({}, job);
  const tree = await job.mirror.withFiles(await job.mirror.treeOf({ commit }), new Map([["new", Buffer.from("x")]]));
  await job.mirror.checkout(tree);
  const patch = await job.mirror.patchOf(commit, tree);
  const pushed = await publish({ commit, patch, tested_tree: tree, branch: "agentikas/x", message: "Change" }, job);
  return { base: commit, branch, pushed: pushed.commit };
}

it("leaves a checkout's files and branch alone, and runs none of its hooks or filters", async () => {
  const folder = clone(makeRepository({ "a.txt": "a\n", ".gitattributes": "* filter=mark\n" }).url);
  git(folder, ["switch", "-c", "topic"]);
  writeFileSync(join(folder, "a.txt"), "uncommitted\n");
  const mark = join(temporaryFolder(), "ran");
  const hooks = join(folder, ".git/hooks");
  mkdirSync(hooks);
  for (const hook of ["pre-receive", "update", "post-receive", "post-update", "reference-transaction"]) {
    writeFileSync(join(hooks, hook), `#!/bin/sh\ntouch ${mark}\n`, { mode: 0o755 });
  }
  for (const key of [
    "core.fsmonitor",
    "filter.mark.smudge",
    "uploadpack.packObjectsHook",
    "core.alternateRefsCommand",
  ]) {
    git(folder, ["config", key, `touch ${mark}`]);
  }
  const { branch, pushed } = await publishChange(folder);
  expect(existsSync(mark)).toBe(false);
  expect(branch).toBe("topic");
  expect(git(folder, ["rev-parse", "agentikas/x", "--abbrev-ref", "HEAD"])).toBe(`${pushed}\ntopic`);
  expect(readFileSync(join(folder, "a.txt"), "utf8")).toBe("uncommitted\n");
  expect(existsSync(join(folder, "new"))).toBe(false);
});

it("works from a shallow clone, a detached head and a linked work tree", async () => {
  const repository = makeRepository({ a: "1" });
  const head = repository.add({ a: "2" });
  const shallow = clone(repository.url, "--depth=1");
  expect(await publishChange(`file://${encodeURI(shallow)}`)).toMatchObject({ base: head, branch: "main" });

  const detached = clone(repository.url);
  git(detached, ["switch", "--detach", repository.commit]);
  expect(await publishChange(detached)).toMatchObject({ base: repository.commit, branch: "HEAD" });

  const linked = join(temporaryFolder(), "linked");
  git(clone(repository.url), ["worktree", "add", "-b", "side", linked]);
  expect(await publishChange(linked)).toMatchObject({ base: head, branch: "side" });
});

it("goes through the admin's own ssh", async () => {
  const { url, commit } = makeRepository({ a: "1" });
  const ssh = join(temporaryFolder(), "stand-in");
  writeFileSync(ssh, '#!/bin/sh\ntest "$1" = git@forge.invalid && exec sh -c "$2"\n', { mode: 0o755 });
  vi.stubEnv("GIT_SSH_COMMAND", ssh);
  const { base, pushed } = await publishChange(`git@forge.invalid:${url}`).finally(vi.unstubAllEnvs);
  expect([base, git(url, ["rev-parse", "agentikas/x"])]).toEqual([commit, pushed]);
});

it("says when a folder is no repository, or a commit is not in it", async () => {
  await expect(resolve({}, makeJob({ url: temporaryFolder() }))).rejects.toMatchObject(failure("repo-unreachable"));
  const { mirror } = makeJob(makeRepository({ a: "1" }));
  await expect(mirror.treeOf({ commit: "1".repeat(40) })).rejects.toMatchObject(failure("commit-missing"));
});

it("uses a login in the URL, and writes it nowhere", async () => {
  const repository = makeRepository({ a: "1" });
  const forge = await serveGit(repository, `Basic ${btoa("me:p@ssword-0123")}`);
  const home = temporaryFolder();
  const at = (password: string) => makeJob({ url: forge.url.replace("//", `//me:${password}@`) }, { home });
  expect((await resolve({}, at("p%40ssword-0123"))).commit).toBe(repository.commit);
  await expect(run("grep", ["-rE", `ssword|${btoa("me:p@ssword")}`, home])).rejects.toMatchObject({ code: 1 });
  const error = await resolve({}, at("wrong-password")).catch((thrown) => thrown);
  expect(error).toMatchObject(failure("repo-auth"));
  expect(error.message).not.toContain("wrong-password");
});

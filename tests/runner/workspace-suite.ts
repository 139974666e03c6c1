import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { confinement } from "../../containers/runner/confinement/canary.ts";
import type { Workspace } from "../../containers/runner/context.ts";
import { makeJob, setUp, temporaryFolder } from "./support.ts";

export async function output(workspace: Workspace, script: string): Promise<string> {
  const result = await workspace.run({ script, deadlineMs: 60_000 });
  expect(result, result.output).toMatchObject({ exitCode: 0 });
  return result.output.trim();
}

const FILES = {
  "a.txt": "a\r\n",
  "lock.json": "old\n",
  "dir/b.txt": "b\n",
  "gone/deep/c.txt": "c\n",
  "run.sh": { mode: "100755", content: "#!/bin/sh\n" },
  link: { mode: "120000", content: "a.txt" },
  vendor: { mode: "160000", content: "1".repeat(40) },
  ".gitignore": "out\n",
  ".gitattributes": "*.txt text eol=crlf\n",
};
const LIST = "find . -path ./.git -prune -o -print | LC_ALL=C sort | xargs";

/** What holds whether workspaces are overlays or copies. */
export function workspaceSuite(overlays: boolean): void {
  it("uses the kind of workspace under test", async ({ skip }) => {
    const found = await confinement(temporaryFolder());
    skip(overlays && found !== "overlays" && !process.env.CI, "this machine's bubblewrap has no overlays");
    expect(found).toBe(overlays ? "overlays" : "copies");
  });

  it("shows a patched tree over its layers, as a clean git checkout of that tree alone", async () => {
    const { job, tree, patch } = await setUp(FILES);
    const layer = await job.layer("install", { tree }, async (workspace) => {
      await output(workspace, "mkdir out; echo dep > out/dep; echo new > lock.json; echo cache > ~/cache");
    });
    const secret = await patch({ "other-task.txt": "secret\n" });
    await using _ = await job.workspace(secret.tree);
    const changed = await patch({ "gone/deep/c.txt": null, "lock.json": null, "a.txt": null, "a.txt/now": "folder\n" });
    await using workspace = await job.workspace(changed.tree, [layer]);
    expect(await output(workspace, LIST)).toBe(
      ". ./.gitattributes ./.gitignore ./a.txt ./a.txt/now ./dir ./dir/b.txt ./link ./out ./out/dep ./run.sh ./vendor",
    );
    expect(
      await output(workspace, "./run.sh && cat ~/cache dir/b.txt; git status --short; git rev-parse HEAD^{tree}"),
    ).toBe(`cache\nb\n${changed.tree}`);
    expect(await output(workspace, "git fsck --no-dangling; git cat-file --batch-all-objects --batch")).not.toContain(
      "secret",
    );
  });

  it("lets no workspace change a layer, a checkout or another workspace", async () => {
    const { job, tree, patch } = await setUp(FILES);
    const layer = await job.layer("install", { tree }, (workspace) => workspace.write("/work/out/dep", "dep\n"));
    await using first = await job.workspace(tree, [layer]);
    await output(first, "echo x >> out/dep; echo x >> dir/b.txt; echo x > /tmp/x; chmod 0 dir");
    expect(await output(first, "cat out/dep /tmp/x")).toBe("dep\nx\nx");
    await using second = await job.workspace(tree, [layer]);
    expect(await output(second, "cat out/dep dir/b.txt; ls /tmp")).toBe("dep\nb");
    const folder = await job.mirror.checkout((await patch({ "dir/b.txt": "patched\n", "gone/deep/c.txt": null })).tree);
    expect([readFileSync(join(folder, "dir/b.txt"), "utf8"), existsSync(join(folder, "gone"))]).toEqual([
      "patched\n",
      false,
    ]);
    expect(readFileSync(join(await job.mirror.checkout(tree), "dir/b.txt"), "utf8")).toBe("b\n");
  });

  it("takes a snapshot of what git would track, whatever became of .git", async () => {
    const { job, tree, commit } = await setUp(FILES);
    const layer = await job.layer("install", { tree }, (workspace) => workspace.write("/work/installed", "x"));
    await using workspace = await job.workspace(tree, [layer]);
    expect(await workspace.snapshot()).toBe(tree);
    await output(
      workspace,
      `rm -rf .git dir gone; mkdir dir node_modules; echo n > dir/n; echo x > out; echo x > node_modules/x
       echo file > gone; chmod +x lock.json; touch a.txt; ln -s /nowhere away; mkfifo pipe; printf '\\0' > blob`,
    );
    const { files } = await job.mirror.patchOf(commit, await workspace.snapshot());
    expect(files.map(({ path, status }) => `${status} ${path}`)).toEqual([
      ...["added away", "added blob", "deleted dir/b.txt", "added dir/n"],
      ...["added gone", "deleted gone/deep/c.txt", "modified lock.json"],
    ]);
  });

  it("reads and writes inside the workspace, and follows no link out of it", async () => {
    const { job, tree } = await setUp(FILES);
    const outside = temporaryFolder();
    writeFileSync(join(outside, "file"), "host");
    await using workspace = await job.workspace(tree);
    await output(
      workspace,
      `ln -s ${outside} folder; ln -s ${outside}/file file; ln -s /etc/hosts hosts; rm dir/b.txt; mkfifo pipe`,
    );
    for (const path of ["folder/file", "file", "hosts", "dir/b.txt", "dir", "pipe", "none"]) {
      expect(await workspace.read(`/work/${path}`), path).toBeUndefined();
    }
    expect(String(await workspace.read("/work/link"))).toBe("a\r\n");
    for (const path of ["/work/folder/new", "/work/file", "/home/agent/a/b"]) await workspace.write(path, "1");
    expect(await output(workspace, "echo 2 >> ~/a/b; cat folder/new file ~/a/b")).toBe("1112");
    expect([readdirSync(outside), readFileSync(join(outside, "file"), "utf8")]).toEqual([["file"], "host"]);
    await expect(workspace.read("/work/../tmp/x")).rejects.toThrow(/is not under/);
  });

  it("builds a layer once, keeps no failure, and leaves nothing behind", async () => {
    const home = temporaryFolder();
    const { job, tree, repository } = await setUp(FILES, { home });
    await expect(job.layer("key", { tree }, () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    let builds = 0;
    const build = async (workspace: Workspace) => {
      builds++;
      await output(workspace, "mkdir -p ~/mod/x; chmod -R a-w ~/mod");
    };
    await Promise.all([job, makeJob(repository, { home })].map((each) => each.layer("key", { tree }, build)));
    await job.layer("key", { tree }, build);
    expect(builds).toBe(1);
    expect(readdirSync(join(home, "scratch"))).toEqual([]);
  });
}

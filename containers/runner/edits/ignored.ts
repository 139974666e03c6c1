import { join } from "node:path";
import type { GitMirror } from "../git/mirror.ts";
import { foldersOf, MODE } from "../git/paths.ts";
import { tryGit } from "../git/run-git.ts";
import { makeScratch } from "../jobs/store.ts";
import { placeFile } from "../workspace/files.ts";

/** Those of `paths` that the tree's `.gitignore` files exclude, each with the rule that does. */
export async function ignoredPaths(mirror: GitMirror, tree: string, paths: string[]): Promise<Map<string, string>> {
  const ignored = new Map<string, string>();
  const entries = await mirror.entries(tree);
  const candidates = paths.flatMap((path) => [".gitignore", ...foldersOf(path).map((at) => `${at}/.gitignore`)]);
  const files = [...new Set(candidates)].filter((path) => entries.get(path)?.mode === MODE.file);
  if (files.length === 0) return ignored;
  await using scratch = makeScratch(mirror.repository.store.home);
  const workTree = join(scratch.path, "tree");
  for (const file of files) placeFile(scratch.path, `tree/${file}`, (await mirror.read(tree, file)) ?? "");
  const { code, stdout, stderr } = await tryGit(
    mirror.repository.gitDir,
    ["-C", workTree, "check-ignore", "--no-index", "--stdin", "-z", "--verbose"],
    { input: paths.map((path) => `./${path}\0`).join(""), env: { GIT_WORK_TREE: workTree } },
  );
  if (code !== 0 && code !== 1) throw new Error(`git check-ignore failed: ${stderr}`);
  const fields = stdout.toString().split("\0");
  for (let at = 0; at + 4 <= fields.length; at += 4) {
    const [source, line, rule = "", path = ""] = fields.slice(at, at + 4);
    if (!rule.startsWith("!")) ignored.set(path.slice("./".length), `"${rule}" (${source}, line ${line})`);
  }
  return ignored;
}

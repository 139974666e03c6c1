import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Under the folder that the global set-up removes, where there is one. */
export const scratch = () => mkdtempSync(join(process.env.AGENTIKAS_TEST_SCRATCH ?? tmpdir(), "agentikas-"));

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    encoding: "utf8",
  }).trim();

export function commitFiles(tree, files, message = "Change") {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), content);
  }
  git(tree, "add", "--all");
  git(tree, "commit", "--quiet", "-m", message);
}

export function makeCheckout(files, branch = "main") {
  const tree = scratch();
  git(tree, "init", "--quiet", "--initial-branch", branch);
  commitFiles(tree, files, "Start");
  return tree;
}

export function makeBare(files, branch = "main") {
  const bare = join(scratch(), "origin.git");
  git(makeCheckout(files, branch), "clone", "--quiet", "--bare", ".", bare);
  return bare;
}

/** A person's push. */
export function pushFiles(url, branch, files) {
  const tree = scratch();
  git(tree, "clone", "--quiet", "--branch", branch, url, ".");
  commitFiles(tree, files);
  git(tree, "push", "--quiet");
  return git(tree, "rev-parse", "HEAD");
}

export const branchesOf = (repo) => git(repo, "for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n");

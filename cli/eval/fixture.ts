import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { AgentikasError } from "#core/errors.ts";
import { type GitOptions, runGit } from "../../containers/runner/git/run-git.ts";
import { run } from "../../containers/runner/workspace/files.ts";
import type { EvalTask } from "./list.ts";

/** Two local repositories. Agentikas is given `origin`, which holds the base and no trace of the solution. */
export interface Fixture {
  origin: string;
  /** Holds both commits, for the judge. */
  reference: string;
  base: string;
  solution: string;
}

/** npm leaves a package's own `.gitignore` out. */
const IGNORED = "node_modules\ncoverage\n.nyc_output\n";
const IDENTITY: GitOptions["config"] = [
  ["user.name", "Agentikas"],
  ["user.email", "agentikas@localhost"],
];

const git = async (gitDir: string, args: string[], options?: GitOptions): Promise<string> =>
  String(await runGit(gitDir, args, options)).trim();

/** With the person's own settings, which hold their registry and their credentials. */
async function download(file: string, args: string[]): Promise<void> {
  await run(file, args).catch((error: Error & { stderr?: string }) => {
    throw new AgentikasError("download-failed", `${file} ${args[0]} failed: ${error.stderr?.trim() || error.message}`);
  });
}

function pinVersions(manifest: string, pin: EvalTask["pin"] = {}): void {
  // A link in the tarball would lead to a file of this machine.
  if (!lstatSync(manifest).isFile()) throw new AgentikasError("unfit-task", "Its package.json is not a file.");
  let text = readFileSync(manifest, "utf8");
  for (const [name, version] of Object.entries(pin))
    text = applyEdits(text, modify(text, ["devDependencies", name], version, {}));
  writeFileSync(manifest, text);
}

async function treeOfRelease(reference: string, folder: string, spec: string, pin: EvalTask["pin"]): Promise<string> {
  const files = join(folder, "files");
  mkdirSync(files, { recursive: true });
  await download("npm", ["pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", folder, spec]);
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz")) as string;
  await run("tar", ["-xzf", join(folder, tarball), "-C", files, "--strip-components=1", "--no-same-owner"]);
  pinVersions(join(files, "package.json"), pin);
  if (!existsSync(join(files, ".gitignore"))) writeFileSync(join(files, ".gitignore"), IGNORED, { flag: "wx" });
  const env = { GIT_WORK_TREE: files, GIT_INDEX_FILE: join(folder, "index") };
  await git(reference, ["add", "--all", "--force"], { env });
  return git(reference, ["write-tree"], { env });
}

async function treesOf(
  { package: name, git: url, base, solution, pin }: EvalTask,
  reference: string,
): Promise<string[]> {
  if (!url) {
    await git(reference, ["init", "--bare"]);
    return Promise.all(
      [base, solution].map((version, n) => treeOfRelease(reference, `${reference}.${n}`, `${name}@${version}`, pin)),
    );
  }
  await download("git", ["clone", "--quiet", "--mirror", "--", url, reference]);
  return Promise.all(
    [base, solution].map((commit) =>
      git(reference, ["rev-parse", "--verify", `${commit}^{tree}`]).catch(() => {
        throw new AgentikasError("commit-missing", `The repository has no commit ${commit}.`);
      }),
    ),
  );
}

/** Makes the task's repositories in `folder`. None of its code runs, and nothing is ever pushed to its source. */
export async function makeFixture(task: EvalTask, folder: string): Promise<Fixture> {
  const [origin, reference] = [join(folder, "origin.git"), join(folder, "reference.git")];
  mkdirSync(folder, { recursive: true });
  const commits = (await treesOf(task, reference)).map(async (tree, n) => {
    const commit = await git(reference, ["commit-tree", "-m", "Start", tree], { config: IDENTITY });
    await git(reference, ["update-ref", `refs/heads/agentikas-eval/${n}`, commit]);
    return commit;
  });
  const [base, solution] = (await Promise.all(commits)) as [string, string];
  await git(origin, ["init", "--bare", "--initial-branch=main"]);
  await git(origin, ["fetch", "--quiet", "--no-tags", reference, "agentikas-eval/0:main"]);
  return { origin, reference, base, solution };
}

/** Copies a branch that was pushed to the origin to where the judge reads, and gives its commit. */
export async function collectBranch({ origin, reference }: Fixture, branch: string): Promise<string> {
  const ref = "refs/heads/agentikas-eval/result";
  await git(reference, ["fetch", "--quiet", "--no-tags", origin, `+refs/heads/${branch}:${ref}`]);
  return git(reference, ["rev-parse", ref]);
}

import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { Access } from "#core/runner/job.ts";
import { createJob, type RunnerJob } from "../../containers/runner/jobs/job-context.ts";
import { Repositories } from "../../containers/runner/jobs/repositories.ts";
import { removeAll } from "../../containers/runner/workspace/files.ts";

/** Null deletes. Modes are git's: 100755, 120000 (content is the target) or 160000 (content is a commit). */
export type Files = Record<string, string | Buffer | { content: string | Buffer; mode: string } | null>;

const folders: string[] = [];
const homes = new Map<string, Repositories>();

afterAll(async () => {
  for (const repositories of homes.values()) repositories.close("");
  await Promise.all(folders.splice(0).map(removeAll));
});

/** Removed when the test file ends. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "agentikas-test-"));
  folders.push(folder);
  return folder;
}

export function git(cwd: string, args: string[], input?: Buffer | string): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", args, { cwd, env, input, stdio: "pipe", maxBuffer: 1 << 28 })
    .toString()
    .trim();
}

export interface TestRepository {
  /** The path of a bare repository. */
  url: string;
  /** Its first commit. */
  commit: string;
  /** Commits on `branch`, which starts at `from` if that is given, and returns the commit. */
  add(files: Files, options?: { branch?: string; from?: string }): string;
}

export function makeRepository(files: Files, { branch: main = "main", format = "sha1" } = {}): TestRepository {
  const url = temporaryFolder();
  git(url, ["init", "--bare", "--template=", `--initial-branch=${main}`, `--object-format=${format}`]);
  const heads = new Map<string, string>();
  const add: TestRepository["add"] = (changes, { branch = main, from = heads.get(branch) } = {}) => {
    const stream: (string | Buffer)[] = [
      `commit refs/heads/${branch}\nmark :1\ncommitter Test <test@localhost> 1700000000 +0000\ndata 6\nChange\n`,
      from ? `from ${from}\n` : "",
    ];
    for (const [name, file] of Object.entries(changes)) {
      const path = JSON.stringify(name);
      const { content, mode } =
        typeof file === "string" || Buffer.isBuffer(file) ? { content: file, mode: "100644" } : (file ?? {});
      if (content === undefined) stream.push(`D ${path}\n`);
      else if (mode === "160000") stream.push(`M ${mode} ${content} ${path}\n`);
      else stream.push(`M ${mode} inline ${path}\ndata ${Buffer.byteLength(content)}\n`, content, "\n");
    }
    const input = Buffer.concat([...stream, "\nget-mark :1\n"].map((part) => Buffer.from(part)));
    const commit = git(url, ["fast-import", "--quiet", "--force"], input);
    heads.set(branch, commit);
    return commit;
  };
  return { url, commit: add(files), add };
}

export interface JobOptions {
  /** Jobs with the same home, tenant, repo and URL share their caches. By default a test file has one home. */
  home?: string;
  tenant?: string;
  repo?: string;
  task?: string;
  access?: Partial<Access>;
  signal?: AbortSignal;
}

let fileHome: string | undefined;

/** A real job on `repository`, in this process. */
export function makeJob(repository: { url: string }, options: JobOptions = {}): RunnerJob {
  fileHome ??= temporaryFolder();
  const {
    home = fileHome,
    tenant = "acme",
    repo = "app",
    task = "task",
    signal = new AbortController().signal,
  } = options;
  const repositories = homes.get(home) ?? new Repositories(home);
  homes.set(home, repositories);
  const access = Access.parse({ url: repository.url, trusted: true, ...options.access });
  return createJob(repositories.open({ tenant, repo }, access), { tenant, repo, task }, access, signal);
}

/** A repository, a job on it, and a way to make patches against its commit. */
export async function setUp(files: Files, options?: JobOptions) {
  const repository = makeRepository(files);
  const { commit } = repository;
  const job = makeJob(repository, options);
  const tree = await job.mirror.treeOf({ commit });
  const patch = async (changes: Record<string, string | Buffer | null>) => {
    const contents = Object.entries(changes).map(
      ([path, text]) => [path, text === null ? null : Buffer.from(text)] as const,
    );
    return job.mirror.patchOf(commit, await job.mirror.withFiles(tree, new Map(contents)));
  };
  return { repository, commit, job, tree, patch };
}

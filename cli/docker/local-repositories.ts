import { existsSync, readFileSync } from "node:fs";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { callRunner, type RunnerAddress, sendToRunner } from "#core/runner/call-runner.ts";
import { Commit, type Job, JobStatus } from "#core/runner/job.ts";
import { OPERATIONS } from "#core/runner/operations.ts";
import type { OriginState } from "../../containers/runner/container/origins.ts";
import { branchMoved, Origin } from "../../containers/runner/git/origin.ts";
import { runGit, tryGit } from "../../containers/runner/git/run-git.ts";
import { transportFor } from "../../containers/runner/git/transport.ts";

const StandIn = z.object({ url: z.string(), commits: z.array(Commit) });

/** The operations that look at branches. The others name commits that one of these has brought. */
const NEED_BRANCHES = ["resolve", "merge", "publish"];

const routeOf = ({ scope }: Job): string =>
  `/origins/${encodeURIComponent(scope.tenant)}/${encodeURIComponent(scope.repo)}`;

async function gitDirOf({ access }: Job): Promise<string> {
  const { url } = await transportFor(access);
  return existsSync(join(url, ".git")) ? join(url, ".git") : url;
}

/** Carries local repositories into a container that mounts none of this machine, and their new branches back. */
export class LocalRepositories {
  readonly #runner: RunnerAddress;
  readonly #inTurn = pLimit(1);
  /** The stand-in's path in the container, by route and URL. */
  readonly #sent = new Map<string, string>();

  constructor(runner: RunnerAddress) {
    this.#runner = runner;
  }

  serves({ access: { url, trusted } }: Job): boolean {
    return trusted && (isAbsolute(url) || url.startsWith("file://"));
  }

  forget(): void {
    this.#sent.clear();
  }

  async submit(job: Job): Promise<JobStatus> {
    const key = routeOf(job) + job.access.url;
    const known = NEED_BRANCHES.includes(job.operation) ? undefined : this.#sent.get(key);
    const url = known ?? (await this.#inTurn(() => this.#send(job)));
    this.#sent.set(key, url);
    const status = JobStatus.parse(await callRunner(this.#runner, "/jobs", { ...job, access: { ...job.access, url } }));
    if (job.operation === "publish" && status.status === "done") {
      const { input, output } = OPERATIONS.publish;
      await this.#inTurn(() => this.#receive(job, input.parse(job.input).branch, output.parse(status.output).commit));
    }
    return status;
  }

  async #send(job: Job): Promise<string> {
    const gitDir = await gitDirOf(job);
    const { head, branches } = await new Origin(gitDir, job.access, new AbortController().signal).heads();
    const { url, commits } = StandIn.parse(await callRunner(this.#runner, routeOf(job)));
    const shallowFile = resolve("/", String(await runGit(gitDir, ["rev-parse", "--git-path", "shallow"])).trim());
    const shallow = existsSync(shallowFile) ? readFileSync(shallowFile, "utf8") : "";
    const form = new FormData();
    form.set("state", JSON.stringify({ head, branches: [...branches], shallow } satisfies OriginState));

    const tips = [...branches].map(([name, commit]) => [`refs/heads/${name}`, commit]);
    if (head.commit) tips.push(["HEAD", head.commit]);
    const fresh = tips.filter(([, commit = ""]) => !commits.includes(commit)).map(([ref]) => ref);
    if (fresh.length > 0) {
      const input = `${[...fresh, ...commits.map((commit) => `^${commit}`)].join("\n")}\n`;
      const args = ["bundle", "create", "--quiet", "-", "--ignore-missing", "--stdin"];
      const { code, stdout, stderr } = await tryGit(gitDir, args, { input });
      // A branch that was moved back brings no new commit, and git will not bundle nothing.
      if (code === 0) form.set("bundle", new Blob([new Uint8Array(stdout)]));
      else if (!stderr.includes("empty bundle")) throw new AgentikasError("repo-unreachable", stderr.trim());
    }
    await callRunner(this.#runner, routeOf(job), form);
    return url;
  }

  async #receive(job: Job, branch: string, commit: string): Promise<void> {
    const gitDir = await gitDirOf(job);
    const bundle = await sendToRunner(this.#runner, `${routeOf(job)}/bundle`, { commit });
    await using folder = await mkdtempDisposable(join(tmpdir(), "agentikas-"));
    const file = join(folder.path, "branch.bundle");
    await writeFile(file, await bundle.bytes());
    const flags = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    const { code, stderr } = await tryGit(gitDir, ["fetch", ...flags, file, `refs/published:refs/heads/${branch}`]);
    if (code === 0) return;
    if (stderr.includes("non-fast-forward")) throw branchMoved(branch);
    throw new AgentikasError("push-refused", `${branch} could not be written to ${job.access.url}: ${stderr.trim()}`);
  }
}

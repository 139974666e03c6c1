import { AgentikasError } from "#core/errors.ts";
import type { Access } from "#core/runner/job.ts";
import { type GitResult, tryGit } from "./run-git.ts";
import { type Transport, transportFor } from "./transport.ts";

export interface Heads {
  /** Where `HEAD` points: a branch, or only a commit in a detached checkout. */
  head: { branch?: string; commit?: string };
  branches: Map<string, string>;
}

const LIST_DEADLINE_MS = 60_000;
const TRANSFER_DEADLINE_MS = 30 * 60_000;

// A local origin's side of a push runs on this machine, where that repository's settings could name programs.
const QUIET_RECEIVER = [
  "git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c core.alternateRefsCommand=true",
  "-c receive.autogc=false -c maintenance.auto=false -c receive.denyCurrentBranch=refuse receive-pack",
].join(" ");

const AUTH =
  /Authentication failed|could not read (Username|Password)|error: 40[13]|Permission denied \(|Host key verification/i;
const TRANSIENT =
  /error: (5\d\d|429|408)|HTTP (5\d\d|429)|timed out|too slow|(Failed|Couldn't|Could not) (to )?connect|Connection (refused|reset|closed)|Could not resolve|early EOF|hung up|Empty reply|RPC failed|unexpected disconnect/i;

/** The repository that a mirror copies. */
export class Origin {
  readonly #gitDir: string;
  readonly #access: Access;
  readonly #signal: AbortSignal;
  #transport?: Promise<Transport>;

  constructor(gitDir: string, access: Access, signal: AbortSignal) {
    this.#gitDir = gitDir;
    this.#access = access;
    this.#signal = signal;
  }

  async heads(): Promise<Heads> {
    const result = await this.#git(["ls-remote", "--symref"], ["HEAD", "refs/heads/*"], LIST_DEADLINE_MS);
    if (result.code !== 0) throw await this.#unreachable(result);
    const heads: Heads = { head: {}, branches: new Map() };
    for (const line of result.stdout.toString().split("\n")) {
      const [value = "", ref = ""] = line.split("\t");
      if (value.startsWith("ref: ")) {
        if (ref === "HEAD") heads.head.branch = value.replace("ref: refs/heads/", "");
      } else if (ref === "HEAD") heads.head.commit = value;
      else if (ref.startsWith("refs/heads/")) heads.branches.set(ref.slice("refs/heads/".length), value);
    }
    return heads;
  }

  /** False when the origin answers but does not have, or will not give, what was asked for. */
  async fetch(refspec: string): Promise<boolean> {
    const flags = ["--quiet", "--no-tags", "--update-shallow", "--no-recurse-submodules", "--no-write-fetch-head"];
    const result = await this.#git(["fetch", ...flags], [refspec], TRANSFER_DEADLINE_MS);
    if (result.code === 0) return true;
    if (/not our ref|unadvertised object|find remote ref|no such remote ref/i.test(result.stderr)) return false;
    throw await this.#unreachable(result);
  }

  async push(commit: string, branch: string): Promise<void> {
    const { local } = await this.#connect();
    const flags = ["--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    if (local) flags.push(`--receive-pack=${QUIET_RECEIVER}`);
    const result = await this.#git(["push", ...flags], [`${commit}:refs/heads/${branch}`], TRANSFER_DEADLINE_MS);
    if (result.code === 0) return;
    const rejection = /^!\t.*\t(.*)$/m.exec(result.stdout.toString())?.[1];
    if (!rejection) throw await this.#unreachable(result);
    if (/non-fast-forward|fetch first/.test(rejection) || /but expected|reference already exists/.test(result.stderr)) {
      throw branchMoved(branch);
    }
    const reason = await this.#explain(`${rejection}\n${result.stderr}`);
    const remedy = /workflow.*(scope|permission)/is.test(reason)
      ? "The patch changes a workflow file: give the token the `workflows` permission, or make that change by hand."
      : "Let the token create branches under agentikas/, or meet the rule that the forge names.";
    throw new AgentikasError("push-refused", `The push to ${branch} was refused: ${reason}. ${remedy}`);
  }

  #connect(): Promise<Transport> {
    this.#transport ??= transportFor(this.#access);
    return this.#transport;
  }

  async #git(command: string[], refs: string[], deadlineMs: number): Promise<GitResult> {
    const { url, env, config } = await this.#connect();
    // Listing needs no repository, and comes before the mirror is made.
    const gitDir = command[0] === "ls-remote" ? "/dev/null" : this.#gitDir;
    const deadline = AbortSignal.timeout(deadlineMs);
    const signal = AbortSignal.any([this.#signal, deadline]);
    try {
      return await tryGit(gitDir, [...command, "--", url, ...refs], { env, config, signal });
    } catch (error) {
      if (!deadline.aborted) throw error;
      return { code: null, stdout: Buffer.alloc(0), stderr: `timed out after ${deadlineMs / 1000} s` };
    }
  }

  async #explain(output: string): Promise<string> {
    const { secrets } = await this.#connect();
    return secrets
      .reduce((text, secret) => text.replaceAll(secret, "[secret]"), output)
      .split("\n")
      .map((line) => line.replace(/^((fatal|error|remote): *)+/, "").replace(/\.?\s*$/, ""))
      .filter((line) => line && !/^(hint:|Please make sure|and the repository|failed to push)/.test(line))
      .join("; ")
      .slice(0, 1000);
  }

  async #unreachable({ stderr }: GitResult): Promise<AgentikasError> {
    const { url } = await this.#connect();
    const reason = await this.#explain(stderr);
    if (AUTH.test(stderr)) {
      const remedy = "Check the URL, and register the repository with a token that may read and push.";
      return new AgentikasError("repo-auth", `${url} did not let us in: ${reason}. ${remedy}`);
    }
    const remedy = /error: 30\d/.test(stderr)
      ? "It redirects: register the address that it has moved to."
      : "Check the URL, and that this machine can reach it.";
    const retry = TRANSIENT.test(stderr);
    return new AgentikasError("repo-unreachable", `${url} cannot be reached: ${reason}. ${remedy}`, { retry });
  }
}

export const branchMoved = (branch: string): AgentikasError =>
  new AgentikasError("branch-moved", `${branch} has commits that this work is not built on. Start from its head.`);

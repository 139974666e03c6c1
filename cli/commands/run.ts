import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import type { TaskView } from "#core/schemas/task.ts";
import { plural } from "#core/text.ts";
import { follow } from "../follow.ts";
import { describeTask, exitCodeOf } from "../report.ts";
import { loadSettings } from "../settings.ts";
import { plain, styled } from "../terminal.ts";
import { type Connection, withInstance } from "../with-instance.ts";

interface Options {
  repo?: string;
  task?: string;
  json?: boolean;
}

const git = (cwd: string, ...args: string[]): string =>
  spawnSync("git", ["--no-optional-locks", "-c", "core.fsmonitor=", ...args], {
    cwd,
    encoding: "utf8",
  }).stdout?.trim() ?? "";

/** A URL as it is; a path as the root of its repository. Only what is committed there is worked on. */
function locate(given: string): string {
  if (!existsSync(given) && /^[\w+.-]+:\/\/|^[^/]+:/.test(given)) return given;
  const checkout = git(given, "rev-parse", "--show-toplevel");
  const root = checkout || git(given, "rev-parse", "--absolute-git-dir");
  if (!root)
    throw new AgentikasError(
      "repo-unknown",
      `${given === "." ? "This folder" : given} is not a git repository. Run this in a checkout, or name one with --repo.`,
    );
  const dirty = checkout ? git(root, "status", "--porcelain").split("\n").filter(Boolean).length : 0;
  if (dirty)
    console.error(
      styled(
        "yellow",
        `Uncommitted changes in ${plural(dirty, "file")} are left out. The work starts from your last commit.`,
      ),
    );
  return root;
}

async function begin({ api, base }: Connection, message: string, url: string): Promise<string> {
  const repo = `${
    basename(url, ".git")
      .replace(/[^a-z0-9]+/gi, "-")
      .replace(/^-/, "")
      .slice(0, 40) || "repo"
  }-${shortHash(url).slice(0, 6)}`;
  const { repos } = await api.call<{ repos: { name: string }[] }>("GET", `${base}/repos`);
  // Settings that a person has given it since are kept.
  if (!repos.some(({ name }) => name === repo)) await api.call("PUT", `${base}/repos/${repo}`, { url });
  return (await api.call<{ task_id: string }>("POST", `${base}/chat`, { message, repo })).task_id;
}

async function resume(connection: Connection, message: string, task_id: string): Promise<TaskView> {
  const { api, base } = connection;
  const { seq } = await api.call<TaskView>("GET", `${base}/tasks/${encodeURIComponent(task_id)}`);
  console.error(plain((await api.call<{ reply: string }>("POST", `${base}/chat`, { message, task_id })).reply));
  return follow(connection, task_id, seq);
}

export async function run(request: string, options: Options): Promise<void> {
  try {
    const url = options.task ? "" : locate(options.repo ?? ".");
    await withInstance(loadSettings(), async (connection) => {
      const task = options.task
        ? await resume(connection, request, options.task)
        : await follow(connection, await begin(connection, request, url));
      console.log(options.json ? JSON.stringify(task, null, 2) : `\n${plain(describeTask(task))}`);
      process.exitCode = exitCodeOf(task);
    });
  } catch (error) {
    const { code, message } = failureOf(error);
    if (options.json) console.log(JSON.stringify({ error: { code, message } }));
    throw error;
  }
}

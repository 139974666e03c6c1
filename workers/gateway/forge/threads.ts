import { AgentikasError } from "#core/errors.ts";
import { putComment } from "#core/forge/comments.ts";
import type { Forge } from "#core/forge/forge.ts";
import { quote } from "#core/forge/inert.ts";
import type { OwnPull } from "#core/forge/pulls.ts";
import { LIMITS } from "#core/limits.ts";
import type { TaskView } from "#core/schemas/task.ts";
import type { Repo } from "#core/tenants/repos.ts";
import { loadTenant } from "#core/tenants/tenant.ts";
import type { Env } from "../env.ts";
import { getTask, type Start, settledTask, startTask } from "../tasks.ts";

const PUBLISH_WAIT_MS = 10_000;

/** One issue or pull request. */
export interface Thread {
  env: Env;
  repo: Repo;
  forge: Forge;
  number: number;
}

type Place = Omit<Thread, "forge">;

/** The pull request of ours that this thread is, or else the open one that it asked for. */
export const ownPull = ({ env, repo, number }: Place): Promise<OwnPull | null> =>
  env.RECORDS.prepare(
    `SELECT * FROM forge_pulls WHERE tenant = ?1 AND repo = ?2 AND (number = ?3 OR (thread = ?3 AND state = 'open'))
     ORDER BY number = ?3 DESC, number DESC`,
  )
    .bind(repo.tenant, repo.name, number)
    .first<OwnPull>();

export async function latestTask({ env, repo, number }: Place, pull?: OwnPull | null): Promise<TaskView | undefined> {
  const id = await env.RECORDS.prepare(
    "SELECT task_id FROM forge_tasks WHERE tenant = ? AND repo = ? AND (thread = ? OR pull = ?) ORDER BY rowid DESC",
  )
    .bind(repo.tenant, repo.name, number, pull?.number ?? null)
    .first<string>("task_id");
  return id ? getTask(env, repo.tenant, id) : undefined;
}

const isPublishing = (task: TaskView | undefined): task is TaskView =>
  task?.state === "working" && task.phase === "publish";

/** The thread's pull request and latest task. A task that is pushing can take no more words, so it is waited for. */
export async function standing(thread: Thread): Promise<{ pull: OwnPull | null; task: TaskView | undefined }> {
  const pull = await ownPull(thread);
  const latest = await latestTask(thread, pull);
  if (!isPublishing(latest)) return { pull, task: latest };
  const task = await settledTask(thread.env, thread.repo.tenant, latest.id, PUBLISH_WAIT_MS);
  if (isPublishing(task)) throw new AgentikasError("busy", "The thread's task is still publishing.", { retry: true });
  return { pull: await ownPull(thread), task };
}

export const reply = ({ env, repo, number }: Thread, key: string, text: string): Promise<void> =>
  putComment(env, repo, number, key, text);

/** Several deliveries can lead to one piece of work, which is remembered under a key of its own. */
export const wasDone = async ({ env, repo }: Thread, key: string): Promise<boolean> =>
  Boolean(
    await env.RECORDS.prepare("SELECT 1 FROM forge_events WHERE tenant = ? AND id = ?").bind(repo.tenant, key).first(),
  );

export const markDone = ({ env, repo, number }: Thread, key: string): D1PreparedStatement =>
  env.RECORDS.prepare(
    "INSERT OR IGNORE INTO forge_events (tenant, id, repo, thread, created_at) VALUES (?, ?, ?, ?, ?)",
  ).bind(...[repo.tenant, key, repo.name, number, Date.now()]);

export const keyOf = ({ repo, number }: Thread, ...parts: (string | number)[]): string =>
  [repo.name, number, ...parts].join(" ");

/** Starts a task whose status comment is in this thread, or says there why none can start. */
export async function startIn(
  thread: Thread,
  key: string,
  start: Omit<Start, "key" | "repo">,
  isRound = false,
): Promise<void> {
  const { env, repo, number } = thread;
  const tenant = await loadTenant(env, repo.tenant);
  try {
    if (start.request.length > LIMITS.messageChars) {
      const remedy = "Point to files in the repository instead of pasting them.";
      throw new AgentikasError("too-large", `A request can have ${LIMITS.messageChars} characters. ${remedy}`);
    }
    const origin = { ...start.origin, thread: number };
    const { task_id } = await startTask(env, tenant, { ...start, origin, repo: repo.name, key: `forge ${key}` });
    await env.RECORDS.batch([
      env.RECORDS.prepare("INSERT OR IGNORE INTO forge_tasks VALUES (?, ?, ?, ?, ?, ?)").bind(
        ...[tenant.id, task_id, repo.name, number, origin.follows?.pull_request.number ?? null, Number(isRound)],
      ),
      markDone(thread, key),
    ]);
  } catch (error) {
    if (!(error instanceof AgentikasError) || error.failure.retry) throw error;
    await reply(thread, key, `No task was started.\n\n${quote(error.message)}`);
    await markDone(thread, key).run();
  }
}

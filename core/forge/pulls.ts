import type { RecordsEnv } from "../env.ts";
import type { Pull } from "./forge.ts";

/** A pull request that Agentikas opened. */
export interface OwnPull {
  tenant: string;
  repo: string;
  number: number;
  /** The task that opened it, and that task's thread. */
  task_id: string;
  thread: number | null;
  url: string;
  branch: string;
  base_branch: string;
  state: Pull["state"];
  head: string;
  head_seen_at: number;
  /** The last commit of ours. */
  pushed: string;
  /** 1 while every commit of ours on it is proven. */
  proven: number;
  /** The head and base that were last found to merge. */
  merges_cleanly: string | null;
}

type Pushed = Pick<OwnPull, "tenant" | "repo" | "task_id" | "thread" | "pushed" | "proven">;

export async function recordPush(env: RecordsEnv, pull: Pull, push: Pushed): Promise<void> {
  const { tenant, repo, task_id, thread, pushed, proven } = push;
  await env.RECORDS.prepare(
    `INSERT INTO forge_pulls (tenant, repo, number, task_id, thread, url, branch, base_branch, state, head, pushed, proven, head_seen_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'open', ?9, ?9, ?10, ?11)
     ON CONFLICT DO UPDATE SET state = 'open', head = ?9, pushed = ?9, proven = min(proven, ?10), head_seen_at = ?11`,
  )
    .bind(
      tenant,
      repo,
      pull.number,
      task_id,
      thread,
      pull.url,
      pull.head.branch,
      pull.base_branch,
      pushed,
      proven,
      Date.now(),
    )
    .run();
}

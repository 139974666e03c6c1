import { GitPullRequest, Plus } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { TaskState, TaskSummary } from "#core/schemas/task.ts";
import { REFRESH_MS, useOverview, useOwnRepos, usePages } from "../api/hooks.ts";
import { isOpen } from "../api/live-task.ts";
import { count, label, money, pageOf, short } from "../ui/format.ts";
import { later } from "../ui/later.tsx";
import { Fold, Page } from "../ui/layout.tsx";
import { Ago, Badge, STATES, StateIcon, WAITS } from "../ui/marks.tsx";
import { Loaded, Paged } from "../ui/states.tsx";

const Welcome = later(() => import("./welcome.tsx"));

function Row({ task }: { task: TaskSummary }): ReactNode {
  return (
    <li>
      <Link className="row" href={pageOf("/tasks", task.id)} data-row>
        <StateIcon state={task.state} />
        <code className="dim desktop">{short(task.id)}</code>
        <span className="grow clip title">{task.title}</span>
        {task.mock && <Badge>Mock</Badge>}
        {task.state === "completed" && task.verdict === "unproven" && <Badge tone="warn">Unproven</Badge>}
        {task.waiting_for && <Badge tone="warn">{WAITS[task.waiting_for]}</Badge>}
        {task.state === "working" && <Badge tone="accent">{label(task.phase)}</Badge>}
        {task.pull_request_url && <GitPullRequest className="dim" aria-label="Has a pull request" />}
        <span className="dim clip repo">{task.repo}</span>
        <span className="dim figure desktop">{money(task.usage.usd)}</span>
        <span className="figure">
          <Ago at={task.updated_at} />
        </span>
      </Link>
    </li>
  );
}

function Rows({ state, total }: { state: TaskState; total: number }): ReactNode {
  const open = isOpen(state);
  const query = usePages<TaskSummary>("/tasks", "tasks", { state, limit: open ? 50 : 20 }, open ? REFRESH_MS : 0);
  const { refetch } = query;
  // A task that has ended no longer changes, so these lists are read again only when their length does.
  const known = useRef(total);
  useEffect(() => {
    if (known.current !== total) void refetch();
    known.current = total;
  }, [total, refetch]);
  return (
    <Paged query={query} empty={null}>
      {(task) => <Row key={task.id} task={task} />}
    </Paged>
  );
}

export function Board(): ReactNode {
  const overview = useOverview();
  const repos = useOwnRepos();
  const newTask = (
    <Link href="/chat" className="button primary">
      <Plus /> New task
    </Link>
  );
  return (
    <Page title="Tasks" actions={newTask} flush>
      <Loaded query={overview}>
        {({ counts, mode }) => (
          <>
            {(Object.keys(STATES) as TaskState[]).map((state) => {
              const total = counts[state];
              if (!total) return null;
              const summary = (
                <>
                  <h2>{STATES[state].name}</h2>
                  <span className="dim">{count(total)}</span>
                </>
              );
              return (
                <section key={state} className="group" aria-label={STATES[state].name}>
                  <Fold summary={summary} open={state !== "canceled"}>
                    <Rows state={state} total={total} />
                  </Fold>
                </section>
              );
            })}
            {(!Object.keys(counts).length || !mode || repos?.length === 0) && <Welcome />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

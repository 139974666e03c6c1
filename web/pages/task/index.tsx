import { ExternalLink, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskEvent, TaskView } from "#core/schemas/task.ts";
import { path } from "../../api/client.ts";
import { isOpen, useLiveTask } from "../../api/live-task.ts";
import { Composer } from "../../ui/composer.tsx";
import { pageOf } from "../../ui/format.ts";
import { Confirm } from "../../ui/forms.tsx";
import { Page, type Tab, Tabs } from "../../ui/layout.tsx";
import { Badge, STATES, StateIcon } from "../../ui/marks.tsx";
import { Prose } from "../../ui/prose.tsx";
import { Boundary, Empty, Loaded } from "../../ui/states.tsx";
import { Brief } from "./brief.tsx";
import { Changes } from "./changes.tsx";
import { Logs } from "./logs.tsx";
import { Overview } from "./overview.tsx";
import { ProofView } from "./proof.tsx";
import { Review } from "./review.tsx";
import { VERDICTS } from "./verdict.tsx";
import { Waiting } from "./waiting.tsx";

function tabsOf({ attempts, proof, ledger }: TaskView): Tab[] {
  const verdict = proof && VERDICTS[proof.verdict];
  const unfixed = ledger.filter(({ status }) => status === "open" || status === "deferred").length;
  return [
    { id: "overview", name: "Overview" },
    { id: "brief", name: "Brief" },
    { id: "changes", name: "Changes", mark: attempts.length > 1 && <Badge>{attempts.length} attempts</Badge> },
    { id: "proof", name: "Proof", mark: verdict && <Badge tone={verdict.tone}>{verdict.name}</Badge> },
    { id: "review", name: "Review", mark: unfixed > 0 && <Badge tone="warn">{unfixed}</Badge> },
    { id: "logs", name: "Logs" },
  ];
}

function Body({ tab, task, events }: { tab: string; task: TaskView; events: TaskEvent[] }): ReactNode {
  const none = (what: string): string => (isOpen(task.state) ? `No ${what} yet` : `This task has no ${what}`);
  switch (tab) {
    case "brief":
      if (task.brief) return <Brief brief={task.brief} />;
      return <Empty title={none("brief")}>The brief is the plan that the patch is held to.</Empty>;
    case "changes":
      if (task.patch || task.attempts.length) return <Changes task={task} />;
      return <Empty title={none("patch")}>Each attempt's diff appears here once it has been checked.</Empty>;
    case "proof":
      if (task.proof) return <ProofView proof={task.proof} patchKey={task.patch?.key} brief={task.brief} />;
      return <Empty title={none("proof")}>Code computes the proof from real runs of the tests.</Empty>;
    case "review":
      if (task.criteria.length || task.ledger.length) return <Review task={task} />;
      return <Empty title={none("review")}>A patch is reviewed once it has passed its checks.</Empty>;
    case "logs":
      return <Logs task={task} events={events} />;
    default:
      return <Overview task={task} events={events} />;
  }
}

export function TaskPage({ id, tab = "overview" }: { id: string; tab?: string }): ReactNode {
  const { query, events, dropped } = useLiveTask(id);
  const [reply, setReply] = useState("");
  const task = query.data;
  const parent: [string, string] = ["Tasks", "/tasks"];
  if (!task)
    return (
      <Page title="Task" parent={parent}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  const open = isOpen(task.state);
  const actions = (
    <>
      <span className="line tight nowrap state" role="status">
        <StateIcon state={task.state} />
        {STATES[task.state].name}
        {task.state === "completed" && task.verdict === "unproven" && <Badge tone="warn">Unproven</Badge>}
        {dropped && <Badge tone="warn">Reconnecting…</Badge>}
      </span>
      {task.pull_request_url && (
        <a className="button" href={task.pull_request_url} target="_blank" rel="noreferrer">
          Pull request <ExternalLink />
        </a>
      )}
      {open && (
        <Confirm name="Cancel task" act={(send) => send("POST", path`/tasks/${id}/cancel`)}>
          The work stops for good and nothing is published. The task's artifacts are kept.
        </Confirm>
      )}
    </>
  );
  const hint = task.waiting_for ? "Answer, or say what should change…" : "Steer the task, or ask about it…";
  const footer = (
    <div className="stack">
      {reply && (
        <div className="callout plain line top" role="status">
          <div className="grow">
            <Prose text={reply} />
          </div>
          <button type="button" className="quiet small" aria-label="Dismiss" onClick={() => setReply("")}>
            <X />
          </button>
        </div>
      )}
      <Composer
        to={{ task_id: id }}
        placeholder={open ? hint : "Ask a question about this task…"}
        onReply={({ reply }) => setReply(reply)}
      />
    </div>
  );
  return (
    <Page
      title={task.title}
      parent={parent}
      actions={actions}
      tabs={<Tabs base={pageOf("/tasks", id)} tabs={tabsOf(task)} current={tab} />}
      footer={footer}
    >
      {task.mock && (
        <p className="callout plain">
          <strong>Mock mode.</strong> The model's answers were recorded. The tests and the proof really{" "}
          {open ? "run" : "ran"}.
        </p>
      )}
      <Waiting task={task} stale={dropped} briefShown={tab === "overview" || tab === "brief"} />
      <Boundary key={tab}>
        <Body tab={tab} task={task} events={events} />
      </Boundary>
    </Page>
  );
}

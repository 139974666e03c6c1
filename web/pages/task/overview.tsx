import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TaskEvent, TaskView } from "#core/schemas/task.ts";
import { withQuery } from "../../api/client.ts";
import { count, label, money, short } from "../../ui/format.ts";
import { later } from "../../ui/later.tsx";
import { Facts, Items, Section } from "../../ui/layout.tsx";
import { Ago } from "../../ui/marks.tsx";
import { Inline, Prose } from "../../ui/prose.tsx";
import { Brief } from "./brief.tsx";
import { Activity, Timeline } from "./timeline.tsx";
import { Verdict } from "./verdict.tsx";

const TeamGraph = later(() => import("./team-graph.tsx"));

function Details({ task }: { task: TaskView }): ReactNode {
  const { base, branch, commit, triage, usage } = task;
  const read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
  return (
    <Section title="Details">
      <Facts
        facts={{
          Repository: task.repo,
          Base: base && <code>{`${base.branch} @ ${short(base.commit)}`}</code>,
          Branch: branch && <code className="copyable">{branch}</code>,
          Commit: commit && <code>{short(commit)}</code>,
          Kind: triage && `${label(triage.flow)}, ${triage.size}`,
          Cost: `${money(usage.usd)} in ${usage.calls} model ${usage.calls === 1 ? "call" : "calls"}`,
          Tokens: `${count(read)} in, ${count(usage.output_tokens)} out`,
          Started: <Ago at={task.created_at} />,
          Record: (
            <Link className="link" href={withQuery("/artifacts", { task: task.id })}>
              All artifacts
            </Link>
          ),
        }}
      />
    </Section>
  );
}

export function Overview({ task, events }: { task: TaskView; events: TaskEvent[] }): ReactNode {
  const { team, brief, proof, error, answer } = task;
  const approving = task.waiting_for === "approval";
  return (
    <>
      {error && (
        <div className="callout bad stack tight">
          <h2>The task failed</h2>
          <p className="text">{error.message}</p>
          <code className="dim">{error.code}</code>
        </div>
      )}
      {[...new Set(task.notices)].map((notice) => (
        <p key={notice} className="callout warn text">
          {notice}
        </p>
      ))}
      {answer && (
        <Section title="Answer">
          <Prose text={answer} />
        </Section>
      )}
      {approving && brief && <Brief brief={brief} />}
      {!approving && proof && <Verdict proof={proof} />}
      {team && (
        <Section title="Team" aside={<span className="dim">{[label(team.shape), ...team.reasons].join(" · ")}</span>}>
          <TeamGraph task={task} />
        </Section>
      )}
      <div className="columns">
        <div className="stack wide-gap">
          <Section title="Timeline">
            <Timeline task={task} events={events} />
          </Section>
          <Section title="Activity">
            <Activity task={task} events={events} />
          </Section>
        </div>
        <div className="stack wide-gap">
          <Details task={task} />
          {task.backlog.length > 0 && (
            <Section title="Noticed outside the brief">
              <Items items={task.backlog.map((text) => <Inline key={text} text={text} />)} />
            </Section>
          )}
        </div>
      </div>
    </>
  );
}

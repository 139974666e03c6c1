import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TaskEvent, TaskView } from "#core/schemas/task.ts";
import { isOpen } from "../../api/live-task.ts";
import { duration, money, pageOf } from "../../ui/format.ts";
import { Fold, Section } from "../../ui/layout.tsx";
import { Empty, Loading } from "../../ui/states.tsx";
import { ArtifactBody } from "../artifacts/body.tsx";

type Turn = Extract<TaskEvent, { type: "turn" }>;

function Turns({ title, kind, turns }: { title: string; kind: string; turns: Turn[] }): ReactNode {
  const found = turns.flatMap((turn) =>
    turn.artifacts.flatMap((made) => (made.kind === kind ? { ...turn, ...made } : [])),
  );
  if (!found.length) return null;
  return (
    <Section title={title}>
      <ol className="card rows">
        {found.map(({ seq, key, step, member, persona, call, actions, duration_ms }, index) => {
          const summary = (
            <>
              <span className="nowrap">{call ? member : `Run ${index + 1}`}</span>
              <span className="dim grow clip">
                {[
                  step !== member && step,
                  persona,
                  call?.model,
                  ...actions.map(({ tool, target }) => `${tool} ${target}`),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </span>
              <span className="dim figure">{duration(duration_ms)}</span>
              {call && <span className="dim figure desktop">{money(call.usd)}</span>}
            </>
          );
          return (
            <li key={`${seq} ${key}`}>
              <Fold summary={summary}>
                <div className="padded stack">
                  <ArtifactBody name={key} kind={kind} />
                  <Link className="link" href={pageOf("/artifacts", key)}>
                    Open as an artifact
                  </Link>
                </div>
              </Fold>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

export function Logs({ task, events }: { task: TaskView; events: TaskEvent[] }): ReactNode {
  const turns = events.filter((event) => event.type === "turn");
  if (!events.length) return <Loading />;
  if (!turns.some(({ artifacts }) => artifacts.some(({ kind }) => kind === "log" || kind === "transcript")))
    return <Empty title={isOpen(task.state) ? "No logs yet" : "This task has no logs"} />;
  return (
    <>
      <Turns title="Test runs" kind="log" turns={turns} />
      <Turns title="Transcripts" kind="transcript" turns={turns} />
    </>
  );
}

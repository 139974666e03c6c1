import type { ReactNode } from "react";
import type { TaskEvent, TaskView } from "#core/schemas/task.ts";
import { duration, label, money } from "../../ui/format.ts";
import { Ago, Badge, STATES, StateIcon } from "../../ui/marks.tsx";
import { Prose } from "../../ui/prose.tsx";
import { FindingText } from "./findings.tsx";

interface Props {
  task: TaskView;
  events: TaskEvent[];
}

/** Nobody is at work on a task that waits. */
export const stateOf = (task: TaskView, status: TaskView["steps"][number]["status"]): TaskView["state"] => {
  if (status === "active") return task.state === "input-required" ? "input-required" : "working";
  return status === "done" ? "completed" : "submitted";
};

/** Each step's turns on one axis, from which the time in which nothing ran, such as a wait for a person, is cut. */
function spansOf(events: TaskEvent[]): { step: string; seq: number; from: number; length: number }[] {
  const turns = events
    .flatMap((event) => (event.type === "turn" ? { ...event, start: event.at - event.duration_ms } : []))
    .sort((a, b) => a.start - b.start);
  let [idle, busyUntil] = [0, 0];
  return turns.map(({ step, seq, start, at, duration_ms }) => {
    idle += Math.max(start - busyUntil, 0);
    busyUntil = Math.max(busyUntil, at);
    return { step, seq, from: start - idle, length: duration_ms };
  });
}

export function Timeline({ task, events }: Props): ReactNode {
  const spans = spansOf(events);
  const total = Math.max(1, ...spans.map(({ from, length }) => from + length));
  const share = (ms: number): string => `${(100 * ms) / total}%`;
  if (!task.steps.length) return <p className="dim">No step has started.</p>;
  return (
    <ol className="card rows timeline">
      {task.steps.map(({ id, member, skill, status, persona, model, usd, duration_ms }) => (
        <li key={id} className="row">
          <StateIcon state={stateOf(task, status)} />
          <span className="unseen">{status}</span>
          <span className="grow clip" title={[member, persona, model].filter(Boolean).join(" · ")}>
            <span className="step">{label(skill)}</span>{" "}
            <span className="dim">{[member, persona, model].filter(Boolean).join(" · ")}</span>
          </span>
          <span className="track desktop">
            {spans
              .filter(({ step }) => step === id)
              .map(({ seq, from, length }) => (
                <i key={seq} style={{ left: share(from), width: share(length) }} />
              ))}
          </span>
          <span className="figure dim">{duration_ms > 0 && duration(duration_ms)}</span>
          <span className="figure dim">{usd > 0 && money(usd)}</span>
        </li>
      ))}
    </ol>
  );
}

function entryOf(event: TaskEvent): [head: ReactNode, body?: ReactNode] | undefined {
  switch (event.type) {
    case "message":
      if (event.author === "person")
        return [
          "Person",
          <p key="said" className="text">
            {event.text}
          </p>,
        ];
      return ["Agentikas", <Prose key="said" text={event.text} />];
    case "findings":
      return [
        <Badge key="head" tone="bad">
          Sent back
        </Badge>,
        [...event.findings.entries()].map(([place, finding]) => <FindingText key={place} finding={finding} located />),
      ];
    case "state":
      if (event.state === "working" || event.state === "submitted") return undefined;
      return [
        <Badge key="head" tone={STATES[event.state].tone}>
          {STATES[event.state].name}
        </Badge>,
        <Prose key="said" text={event.text} />,
      ];
    default:
      return undefined;
  }
}

export function Activity({ task, events }: Props): ReactNode {
  if (!events.length) return <p className="text">{task.request}</p>;
  return (
    <ol className="activity">
      {events.map((event) => {
        const entry = entryOf(event);
        return (
          entry && (
            <li key={event.seq} className="stack tight">
              <div className="line">
                <strong>{entry[0]}</strong>
                <Ago at={event.at} />
              </div>
              {entry[1]}
            </li>
          )
        );
      })}
    </ol>
  );
}

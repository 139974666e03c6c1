import { CircleAlert, CircleCheck, CircleDashed, CircleSlash, CircleX, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TaskState, WaitReason } from "#core/schemas/task.ts";
import { ago, pageOf, short } from "./format.ts";

export type Tone = "good" | "bad" | "warn" | "accent" | "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

/** In the order of the board: what needs a person comes first. */
export const STATES = {
  "input-required": { name: "Waiting for you", tone: "warn", Icon: CircleAlert },
  working: { name: "Working", tone: "accent", Icon: LoaderCircle },
  submitted: { name: "Queued", tone: "plain", Icon: CircleDashed },
  completed: { name: "Completed", tone: "good", Icon: CircleCheck },
  failed: { name: "Failed", tone: "bad", Icon: CircleX },
  canceled: { name: "Canceled", tone: "plain", Icon: CircleSlash },
} satisfies Record<TaskState, { name: string; tone: Tone; Icon: unknown }>;

export const WAITS: Record<WaitReason, string> = {
  clarification: "Has a question",
  obstacle: "Cannot prove here",
  approval: "Needs approval",
  attempts: "Out of attempts",
  review: "Open findings",
  unproven: "Unproven",
  cap: "Hit a cap",
  failure: "Stopped by a failure",
};

export function StateIcon({ state }: { state: TaskState }): ReactNode {
  const { Icon, tone } = STATES[state];
  return <Icon className={`ink ${tone} ${state === "working" ? "spin" : ""}`} />;
}

export function Ago({ at }: { at: number }): ReactNode {
  const date = new Date(at);
  return (
    <time className="dim nowrap" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {ago(at)}
    </time>
  );
}

export function TaskLink({ id }: { id: string }): ReactNode {
  return (
    <Link className="link nowrap" href={pageOf("/tasks", id)}>
      Task {short(id)}
    </Link>
  );
}

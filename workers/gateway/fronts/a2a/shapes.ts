// Our tasks and events as A2A's JSON. The SDK's `fromJSON` turns that into its own types.
import { StreamResponse, Task } from "@a2a-js/sdk";
import type { TaskEvent, TaskState, TaskSummary, TaskView } from "#core/schemas/task.ts";
import { bullets } from "#core/text.ts";
import { Outcome } from "../front.ts";

export const wireState = (state: TaskState): string => `TASK_STATE_${state.toUpperCase().replace("-", "_")}`;

/** A task that came without a context is a context of its own. */
export const contextOf = ({ id, context_id }: TaskSummary): string => context_id ?? id;

const idsOf = (task: TaskSummary): object => ({ taskId: task.id, contextId: contextOf(task) });

function textOf(event: TaskEvent): string {
  if (event.type === "turn") return "";
  if (event.type === "phase") return `Phase: ${event.phase}`;
  if (event.type === "findings") return bullets(event.findings.map(({ code, message }) => `${code}: ${message}`));
  return event.text;
}

export const isFromPerson = (event: TaskEvent): boolean => event.type === "message" && event.author === "person";

const messageOf = (task: TaskSummary, event: TaskEvent): object => ({
  ...idsOf(task),
  messageId: `${task.id}.${event.seq}`,
  role: isFromPerson(event) ? "ROLE_USER" : "ROLE_AGENT",
  parts: [{ text: textOf(event) }],
});

const statusOf = (task: TaskSummary, state: TaskState, at: number, event?: TaskEvent): object => ({
  state: wireState(state),
  timestamp: new Date(at).toISOString(),
  message: event && textOf(event) ? messageOf(task, event) : undefined,
});

function artifactsOf(task: TaskView): object[] {
  const { answer, brief, proof, branch, commit, pull_request_url, findings } = task;
  const data = {
    brief,
    proof: proof && { ...proof, findings },
    change: branch && { branch, commit, pull_request_url },
  };
  return [
    ...(answer ? [{ artifactId: "answer", name: "answer", parts: [{ text: answer }] }] : []),
    ...Object.entries(data).flatMap(([name, value]) =>
      value ? [{ artifactId: name, name, parts: [{ data: value, mediaType: "application/json" }] }] : [],
    ),
  ];
}

const Metadata = Outcome.pick({ repo: true, phase: true, waiting_for: true, mock: true, usage: true });

export interface Detail {
  /** The task's events up to its view. */
  events?: TaskEvent[];
  /** The view to take artifacts from. */
  view?: TaskView;
  historyLength?: number;
}

export function taskOf(task: TaskSummary, { events = [], view, historyLength = Infinity }: Detail): Task {
  const entered = events.findLast(({ type }) => type === "state");
  const said = events.filter((event) => event.type === "message" || (event.type === "state" && event.text));
  return Task.fromJSON({
    id: task.id,
    contextId: contextOf(task),
    status: statusOf(task, task.state, task.updated_at, entered),
    artifacts: view && artifactsOf(view),
    history: said.slice(Math.max(said.length - historyLength, 0)).map((event) => messageOf(task, event)),
    metadata: Metadata.parse(task),
  });
}

export const artifactUpdates = (task: TaskView): StreamResponse[] =>
  artifactsOf(task).map((artifact) =>
    StreamResponse.fromJSON({ artifactUpdate: { ...idsOf(task), artifact, lastChunk: true } }),
  );

/** Nothing for an event that has nothing to tell a client. */
export function statusUpdate(task: TaskSummary, state: TaskState, event: TaskEvent): StreamResponse[] {
  if (event.type !== "state" && (isFromPerson(event) || !textOf(event))) return [];
  const status = statusOf(task, state, event.at, event);
  return [StreamResponse.fromJSON({ statusUpdate: { ...idsOf(task), status } })];
}

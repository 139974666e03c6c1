import type { Failure } from "#core/errors.ts";
import type { Finding } from "#core/schemas/finding.ts";
import type { TaskState, WaitReason } from "#core/schemas/task.ts";
import type { Change } from "./state.ts";

export function enter({ task, happenings }: Change, state: TaskState, text: string): void {
  task.state = state;
  happenings.push({ type: "state", state, text });
}

export function waitFor({ task }: Change, reason: WaitReason, question: string): void {
  if (!task.waits.some((wait) => wait.question === question)) task.waits.push({ reason, question });
}

export function fail(change: Change, { code, message }: Pick<Failure, "code" | "message">): void {
  change.task.error = { code, message };
  enter(change, "failed", message);
}

export function notice({ task, happenings }: Change, text: string): void {
  if (task.notices.includes(text)) return;
  task.notices.push(text);
  happenings.push({ type: "notice", text });
}

export function addFindings({ task, happenings }: Change, findings: Finding[]): void {
  if (!findings.length) return;
  task.findings.push(...findings);
  happenings.push({ type: "findings", findings });
}

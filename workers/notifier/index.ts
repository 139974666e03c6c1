import { defineAgent } from "#core/agent/define-agent.ts";
import { AgentikasError, type Failure, failureOf } from "#core/errors.ts";
import { log } from "#core/log.ts";
import { announce } from "./announce.ts";
import type { Env } from "./env.ts";
import { showAnswers, showStatus } from "./thread.ts";

function commentFailure(error: unknown): Failure[] {
  const failure = failureOf(error);
  return [{ ...failure, message: `The comment on the forge: ${failure.message}` }];
}

export default defineAgent<Env>("notifier", {
  async notify(input, { env }) {
    const { task, events } = input;
    for (const event of events)
      if (event.type === "state") {
        const code = event.state === "failed" ? task.error?.code : undefined;
        log("task-state", { tenant: task.tenant, task: task.id, state: event.state, code });
      }
    const comments = [showStatus, showAnswers].map((show) => show(env, input).then(() => [], commentFailure));
    const failures = (await Promise.all([announce(env, input), ...comments])).flat();
    const problems = [...new Set(failures.map(({ message }) => message))];
    if (!failures.some(({ retry }) => retry)) return { problems: problems.map((text) => `Not delivered: ${text}`) };
    const retry_after_ms = Math.max(...failures.map((failure) => failure.retry_after_ms ?? 0)) || undefined;
    throw new AgentikasError("not-delivered", problems.join(" "), { retry: true, retry_after_ms });
  },
});

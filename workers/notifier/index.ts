import { defineAgent } from "#core/agent/define-agent.ts";
import type { StorageEnv } from "#core/env.ts";
import { log } from "#core/log.ts";

export default defineAgent<StorageEnv>("notifier", {
  async notify({ task, events }) {
    for (const event of events)
      if (event.type === "state") log("task-state", { tenant: task.tenant, task: task.id, state: event.state });
    return { problems: [] };
  },
});

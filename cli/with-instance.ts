import type { TaskSummary } from "#core/schemas/task.ts";
import type { Api } from "./api.ts";
import { launch, runningInstance } from "./instance/launch.ts";
import { localTenant } from "./local-tenant.ts";
import type { Settings } from "./settings.ts";
import { onInterrupt, styled } from "./terminal.ts";

export interface Connection {
  api: Api;
  /** `/t/local`. */
  base: string;
  /** The path of a task that an interrupt should cancel. */
  current?: string;
}

/** Another command may have joined this instance. */
async function letOthersFinish({ api, base }: Connection): Promise<void> {
  const { tasks } = await api.call<{ tasks: TaskSummary[] }>("GET", `${base}/tasks?state=working`);
  for (const { id } of tasks) {
    console.error(styled("dim", `Waiting for task ${id}, which runs on this instance too.`));
    while ((await api.call<TaskSummary>("GET", `${base}/tasks/${id}?wait=120`)).state === "working");
  }
}

/** Uses the instance that runs on this home, or starts one, on any free port, for as long as `work` takes. */
export async function withInstance(settings: Settings, work: (connection: Connection) => Promise<void>): Promise<void> {
  const running = await runningInstance(settings);
  console.error(
    styled("dim", running ? `Using the instance at ${running.url}, with its model settings.` : "Starting..."),
  );
  const own = running ? undefined : await launch({ ...settings, port: 0 });
  const api = (running ?? own?.api) as Api;
  try {
    const connection: Connection = { api, base: `/t/${await localTenant(api)}` };
    onInterrupt(async () => {
      if (connection.current) await api.call("POST", `${connection.current}/cancel`).catch(() => undefined);
      await own?.stop();
    }, 130);
    await work(connection);
    if (own) await letOthersFinish(connection);
  } finally {
    await own?.stop();
  }
}

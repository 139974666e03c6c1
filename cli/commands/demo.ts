import { join } from "node:path";
import type { TaskView } from "#core/schemas/task.ts";
import { follow } from "../follow.ts";
import { describeTask, exitCodeOf } from "../report.ts";
import { loadSettings } from "../settings.ts";
import { plain } from "../terminal.ts";
import { withInstance } from "../with-instance.ts";

export async function demo(): Promise<void> {
  const settings = loadSettings();
  await withInstance(settings, async (connection) => {
    const { api, base } = connection;
    const { task_id } = await api.call<{ task_id: string }>("POST", `${base}/sample`);
    console.log(`Request: ${(await api.call<TaskView>("GET", `${base}/tasks/${task_id}`)).request}\n`);
    const task = await follow(connection, task_id);
    console.log(`\n${plain(describeTask(task))}`);
    if (task.branch) console.log(`\nSee the commit: git -C ${join(settings.home, "sample.git")} show ${task.branch}`);
    process.exitCode = exitCodeOf(task);
  });
}

import { isSettled, type TaskEvent, type TaskView } from "#core/schemas/task.ts";
import { clip, dollars, headline } from "#core/text.ts";
import { ask, plain, styled } from "./terminal.ts";
import type { Connection } from "./with-instance.ts";

function show(event: TaskEvent, startedAt: number): void {
  const say = (text: string): void =>
    console.error(`${styled("dim", `${(Math.max(event.at - startedAt, 0) / 1000).toFixed(1).padStart(6)}s`)} ${text}`);
  if (event.type === "phase" && event.phase !== "completed") say(styled("bold", event.phase));
  else if (event.type === "notice") say(styled("yellow", plain(event.text)));
  else if (event.type === "turn" && event.call) {
    const tools = [...new Set(event.actions.map(({ tool }) => tool))].filter((tool) => tool !== "context").join(", ");
    say(styled("dim", plain(`  ${event.member} (${event.call.model}, ${dollars(event.call.usd)}) ${clip(tools, 80)}`)));
  } else if (event.type === "findings") {
    for (const { code, message } of event.findings)
      say(`  ${styled("red", code)} ${plain(headline(message.replace(/\s+/g, " "), 160))}`);
  }
}

/** Shows a task's progress and puts its questions to the terminal, until it ends or nobody answers. */
export async function follow(connection: Connection, id: string, after = 0): Promise<TaskView> {
  const { api, base } = connection;
  const path = `${base}/tasks/${id}`;
  const startedAt = Date.now();
  connection.current = path;
  for (let seq = after; ; ) {
    let task = await api.call<TaskView>("GET", path);
    if (!isSettled(task.state) || task.seq > seq) {
      for await (const event of api.events(path, seq)) {
        seq = event.seq;
        show(event, startedAt);
        if (seq >= task.seq && (event.type === "state" ? isSettled(event.state) : isSettled(task.state))) break;
      }
      task = await api.call<TaskView>("GET", path);
    }
    if (!isSettled(task.state)) continue;
    let message = task.question ? await ask(`\n${plain(task.question)}\n> `) : undefined;
    while (message?.trim() === "") message = await ask("> ");
    if (message === undefined) {
      connection.current = undefined;
      return task;
    }
    const { reply } = await api.call<{ reply: string }>("POST", `${base}/chat`, { task_id: id, message });
    if (reply !== task.question) console.error(plain(reply));
  }
}

import { type Failure, failureOf } from "#core/errors.ts";
import { type Channel, listChannels } from "#core/forge/channels.ts";
import type { StepInput } from "#core/steps/index.ts";
import type { Env } from "./env.ts";
import { type News, send } from "./senders.ts";

/** Sends in order, and remembers how far it came: the same events come again when any destination must be retried. */
async function deliver(env: Env, channel: Channel, all: News[]): Promise<Failure[]> {
  const news = all.filter(({ event }) => (channel.events as string[]).includes(event.state));
  const task = news[0]?.task;
  if (!task || channel.disabled) return [];
  const key = [task.tenant, task.id, channel.name];
  const sent = await env.RECORDS.prepare(
    "SELECT seq FROM channel_deliveries WHERE tenant = ? AND task_id = ? AND channel = ?",
  )
    .bind(...key)
    .first<number>("seq");
  const failures: Failure[] = [];
  for (const item of news.filter(({ event }) => event.seq > (sent ?? 0))) {
    const failure = await send(env, channel, item).then(() => undefined, failureOf);
    if (failure) failures.push({ ...failure, message: `The channel "${channel.name}": ${failure.message}` });
    if (failure?.retry) break;
    await env.RECORDS.prepare(
      "INSERT OR REPLACE INTO channel_deliveries (tenant, task_id, channel, seq) VALUES (?, ?, ?, ?)",
    )
      .bind(...key, item.event.seq)
      .run();
    if (failure?.code !== "channel-gone") continue;
    await env.RECORDS.prepare("UPDATE channels SET disabled = 1 WHERE tenant = ? AND name = ?")
      .bind(task.tenant, channel.name)
      .run();
    break;
  }
  return failures;
}

export async function announce(env: Env, { task, events, public_url }: StepInput<"notify">): Promise<Failure[]> {
  const news = events.flatMap((event) => (event.type === "state" ? { task, event, public_url } : []));
  const channels = news.length ? await listChannels(env, task.tenant) : [];
  return (await Promise.all(channels.map((channel) => deliver(env, channel, news)))).flat();
}

import { createHmac } from "node:crypto";
import { AgentikasError } from "#core/errors.ts";
import type { Channel } from "#core/forge/channels.ts";
import { retryAfterMs } from "#core/forge/client.ts";
import { taskUrl } from "#core/forge/describe.ts";
import { shortHash } from "#core/hash.ts";
import type { TaskEvent, TaskState, TaskView } from "#core/schemas/task.ts";
import { clip, dollars, paragraphs } from "#core/text.ts";
import type { Env } from "./env.ts";

const TIMEOUT_MS = 15_000;
const TEXT_CHARS = 2500;

export interface News {
  task: TaskView;
  event: Extract<TaskEvent, { type: "state" }>;
  public_url: string;
}

export const HEADINGS: Record<TaskState, string> = {
  submitted: "Queued",
  working: "Working",
  "input-required": "Waiting for you",
  completed: "Done",
  failed: "Failed",
  canceled: "Canceled",
};

const subjectOf = ({ task, event }: News): string =>
  `${HEADINGS[event.state]} in ${task.repo}: ${task.title}`.replace(/\p{Cc}/gu, " ");

const textOf = ({ task, event, public_url }: News): string =>
  paragraphs(clip(event.text, TEXT_CHARS), `It has cost ${dollars(task.usage.usd)}.`, taskUrl(public_url, task));

/** Neither the URL, which may be the secret, nor the reply's body goes into a message. */
async function post(url: string, body: string, headers: Record<string, string> = {}): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": "agentikas", ...headers },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new AgentikasError("channel-down", "It cannot be reached.", { retry: true });
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (ok) return;
  if (status === 410)
    throw new AgentikasError("channel-gone", "It answered 410, so it is off until it is saved again.");
  const retry = status >= 500 || status === 429 || status === 408;
  throw new AgentikasError("channel-refused", `It answered ${status}.${retry ? "" : " Check its address."}`, {
    retry,
    retry_after_ms: retryAfterMs(response.headers.get("retry-after")),
  });
}

function toSlack(url: string, news: News): Promise<void> {
  const escaped = (text: string): string =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const text = escaped(paragraphs(subjectOf(news), textOf(news)));
  return post(url, JSON.stringify({ text, mrkdwn: false, unfurl_links: false }));
}

/** As the Standard Webhooks specification has it. */
function toWebhook(url: string, secret: string, { task, event, public_url }: News): Promise<void> {
  const { id: task_id, tenant, repo, title, branch, pull_request_url, mock } = task;
  const body = JSON.stringify({
    type: `task.${event.state.replace("-", "_")}`,
    timestamp: new Date(event.at).toISOString(),
    data: {
      ...{ task_id, tenant, repo, title, state: event.state, text: clip(event.text, TEXT_CHARS) },
      ...{ branch, pull_request_url, verdict: task.proof?.verdict ?? null, usd: task.usage.usd, mock },
      url: taskUrl(public_url, task),
    },
  });
  const id = `msg_${shortHash([tenant, task_id, event.seq])}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return post(url, body, { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` });
}

async function toEmail(env: Env, to: string[], sender: string | undefined, news: News): Promise<void> {
  const from = sender ?? `agentikas@${URL.parse(news.public_url)?.hostname ?? "localhost"}`;
  await env.EMAIL.send({ from, to, subject: subjectOf(news), text: textOf(news) }).catch(
    ({ code = "", message }: Error & { code?: string }) => {
      const retry = /RATE_LIMIT|INTERNAL/.test(code);
      const remedy = retry ? "" : ' The admin can set "from" to an address of a domain that may send.';
      throw new AgentikasError("channel-refused", `Mail from ${from} was refused: ${message}.${remedy}`, { retry });
    },
  );
}

export function send(env: Env, channel: Channel, news: News): Promise<void> {
  if (channel.kind === "slack") return toSlack(channel.url, news);
  if (channel.kind === "webhook") return toWebhook(channel.url, channel.secret ?? "", news);
  return toEmail(env, channel.to, channel.from, news);
}

import { EventSourceParserStream } from "eventsource-parser/stream";
import { AgentikasError } from "#core/errors.ts";
import type { TaskEvent } from "#core/schemas/task.ts";

/** A client of the public HTTP interface. */
export class Api {
  readonly url: string;
  readonly #key: string;

  constructor(url: string, key: string) {
    this.url = url;
    this.#key = key;
  }

  async fetch(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
    const headers = { authorization: `Bearer ${this.#key}`, "content-type": "application/json" };
    const response = await fetch(new URL(path, this.url), {
      method,
      headers,
      signal,
      body: JSON.stringify(body),
    }).catch(() => {
      throw new AgentikasError("unreachable", `Nothing answers at ${this.url}. Start it with \`agentikas start\`.`, {
        retry: true,
      });
    });
    if (response.ok) return response;
    const { error } = (await response.json().catch(() => ({}))) as { error?: { code: string; message: string } };
    throw new AgentikasError(error?.code ?? "http", error?.message ?? `${method} ${path} gave ${response.status}.`, {
      retry: response.status >= 500,
    });
  }

  async call<Result = unknown>(method: string, path: string, body?: unknown): Promise<Result> {
    return (await this.fetch(method, path, body)).json() as Promise<Result>;
  }

  /** A task's events after `seq`, until it ends or the caller stops reading. */
  async *events(taskPath: string, seq: number): AsyncGenerator<TaskEvent> {
    for (let after = seq; ; ) {
      const { body } = await this.fetch("GET", `${taskPath}/events?after=${after}`);
      if (!body) return;
      for await (const { data } of body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())) {
        const event: TaskEvent = JSON.parse(data);
        after = event.seq;
        yield event;
      }
    }
  }
}

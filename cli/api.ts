import { setTimeout as sleep } from "node:timers/promises";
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
    }).catch(({ cause }: { cause?: NodeJS.ErrnoException }) => {
      const remedy = "Check the address, and that Agentikas is running there.";
      const why = cause ? ` (${cause.code ?? cause.message})` : "";
      throw new AgentikasError("unreachable", `Nothing answers at ${this.url}${why}. ${remedy}`, { retry: true });
    });
    if (response.ok) return response;
    const { error } = (await response.json().catch(() => ({}))) as { error?: { code?: string; message: string } };
    if (!error?.code) throw this.#foreign(response);
    if (error.code !== "rate-limited")
      throw new AgentikasError(error.code, error.message, { retry: response.status >= 500 });
    // A long export would otherwise never get to its end.
    const seconds = Number(response.headers.get("retry-after") ?? 1);
    console.error(`Waiting ${seconds} s for the tenant's rate limit.`);
    await sleep(seconds * 1000, undefined, { signal });
    return this.fetch(method, path, body, signal);
  }

  #foreign({ status }: Response): AgentikasError {
    const message = `${this.url} answered ${status}, but not as Agentikas does. Check the address, and any proxy before it.`;
    return new AgentikasError("http", message, { retry: status >= 500 });
  }

  async call<Result = unknown>(method: string, path: string, body?: unknown): Promise<Result> {
    const response = await this.fetch(method, path, body);
    if (!response.headers.get("content-type")?.includes("json")) throw this.#foreign(response);
    return response.json() as Promise<Result>;
  }

  /** Every page of a list. */
  async *pages<Page extends { cursor: string | null }>(
    path: string,
    query: Record<string, string | undefined> = {},
  ): AsyncGenerator<Page> {
    const given = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
    for (;;) {
      const page = await this.call<Page>("GET", `${path}?${given}`);
      yield page;
      if (!page.cursor) return;
      given.set("cursor", page.cursor);
    }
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

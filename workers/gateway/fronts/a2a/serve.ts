import { formatSSEErrorEvent, formatSSEEvent } from "@a2a-js/sdk";
import { A2A_ERROR_CODE, toJsonRpcError, VersionNotSupportedError } from "@a2a-js/sdk/errors";
import { JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import { stream } from "hono/streaming";
import * as z from "zod";
import { failureOf } from "#core/errors.ts";
import { readJson } from "../../route.ts";
import { type FrontCall, requireWrite } from "../front.ts";
import { A2A_VERSION } from "./card.ts";
import { asA2AError, handlerFor } from "./handler.ts";

const KEEP_ALIVE_MS = 15_000;
const COMMANDS = ["SendMessage", "SendStreamingMessage", "CancelTask"];

const Envelope = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.int()]).nullable().default(null),
  method: z.string().min(1),
  params: z.unknown().default({}),
});

/** A task can be silent for minutes, and clients and proxies hang up on silence. Parsers skip `filler`. */
function keptAlive({ c }: FrontCall, type: string, filler: string, chunks: () => AsyncIterable<string>): Response {
  c.header("content-type", type);
  c.header("cache-control", "no-store");
  // The local proxy would otherwise compress, and so buffer, the stream.
  c.header("content-encoding", "identity");
  return stream(c, async (out) => {
    const timer = setInterval(() => out.write(filler), KEEP_ALIVE_MS);
    try {
      for await (const chunk of chunks()) if ((await out.write(chunk)).aborted) break;
    } finally {
      clearInterval(timer);
    }
  });
}

export async function serveA2A(call: FrontCall): Promise<Response> {
  const { c, tenant } = call;
  const failed = (id: unknown, error: object): object => ({ jsonrpc: "2.0", id, error });
  let body: unknown;
  try {
    body = await readJson(c.req.raw);
  } catch (error) {
    return c.json(failed(null, { code: A2A_ERROR_CODE.PARSE_ERROR, message: failureOf(error).message }));
  }
  const { data: request, error } = Envelope.safeParse(body);
  if (!request) return c.json(failed(null, { code: A2A_ERROR_CODE.INVALID_REQUEST, message: z.prettifyError(error) }));
  const refusal = (error: unknown): object => failed(request.id, toJsonRpcError(asA2AError(error, tenant.id)));

  // No version means 0.3, and a patch number makes no difference.
  const version = c.req.header("a2a-version") ?? c.req.query("A2A-Version") ?? "";
  if (version.split(".", 2).join(".") !== A2A_VERSION)
    return c.json(refusal(new VersionNotSupportedError(`Send the header A2A-Version: ${A2A_VERSION}.`)));
  if (COMMANDS.includes(request.method)) await requireWrite(call);

  const pending = new JsonRpcTransportHandler(handlerFor(call)).handle(request, new ServerCallContext());
  if (request.method === "SendMessage")
    return keptAlive(call, "application/json", "\n", async function* () {
      yield JSON.stringify(await pending);
    });
  const updates = await pending;
  if (!(Symbol.asyncIterator in updates)) return c.json(updates);

  // What is wrong with the request shows before the first update, and is answered without a stream.
  let first: IteratorResult<unknown>;
  try {
    first = await updates.next();
  } catch (error) {
    return c.json(refusal(error));
  }
  return keptAlive(call, "text/event-stream", ": waiting\n\n", async function* () {
    yield formatSSEEvent(first.value);
    try {
      for await (const update of updates) yield formatSSEEvent(update);
    } catch (error) {
      yield formatSSEErrorEvent(refusal(error));
    }
  });
}

// A scripted stand-in for Anthropic's Messages API and for an OpenAI-compatible server.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const tokens = (value) => Math.ceil(JSON.stringify(value).length / 4);

/** Like the real one, a signature covers the system prompt, the tools and every message before it. */
const signatureFor = ({ model, system, tools }, messages) =>
  createHash("sha256")
    .update(JSON.stringify([model, system, tools, messages]))
    .digest("base64");

/** Why the real API would answer 400. */
function objection(request) {
  const { messages, thinking, tool_choice } = request;
  if (!request.stream) return "long requests must stream";
  for (const name of ["temperature", "top_p", "top_k"]) if (name in request) return `${name} is not supported`;
  if (tool_choice && tool_choice.type !== "auto") return "tool_choice cannot force a tool";
  if (thinking && thinking.type !== "adaptive") return "thinking can only be adaptive";
  if (messages.at(-1).role !== "user" && !messages.at(-1).content.some(({ type }) => type === "server_tool_use"))
    return "prefill is not supported";
  for (const [index, { role, content }] of messages.entries()) {
    if (!content.length || content.some((block) => block.text?.trim() === ""))
      return `messages.${index} has empty content`;
    if (role === "assistant") {
      if (content[0].signature !== signatureFor(request, messages.slice(0, index)))
        return `messages.${index} was signed in a different conversation`;
      continue;
    }
    const calls = (messages[index - 1]?.content ?? []).filter(({ type }) => type === "tool_use").map(({ id }) => id);
    const results = content.map((block) => block.tool_use_id);
    if (results.slice(0, calls.length).join() !== calls.join() || results.slice(calls.length).some(Boolean))
      return `messages.${index} must open with one tool_result per tool_use`;
  }
}

function* anthropicEvents(request, reply, id) {
  const blocks = [
    [
      { type: "thinking", thinking: "", signature: "" },
      { type: "signature_delta", signature: signatureFor(request, request.messages) },
    ],
    ...(reply.blocks ?? []).map((block) => [block]),
    ...(reply.text
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: reply.text },
          ],
        ]
      : []),
    ...(reply.tools ?? []).map(({ name, input }, index) => [
      { type: "tool_use", id: `toolu_${id}_${index}`, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]),
  ];
  const usage = { input_tokens: tokens(request), output_tokens: tokens(reply), ...reply.usage };
  yield {
    type: "message_start",
    message: { id: `msg_${id}`, type: "message", role: "assistant", model: request.model, content: [], usage },
  };
  for (const [index, [content_block, delta]] of blocks.entries()) {
    yield { type: "content_block_start", index, content_block };
    if (delta) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  if (reply.stream_error) yield { type: "error", error: { type: reply.stream_error, message: reply.stream_error } };
  if (reply.stream_error || reply.drop) return;
  yield {
    type: "message_delta",
    delta: {
      stop_reason: reply.stop_reason ?? (reply.tools ? "tool_use" : "end_turn"),
      stop_details: reply.stop_details,
    },
    usage,
  };
  yield { type: "message_stop" };
}

function* openAiChunks(request, reply, id) {
  const tool_calls = reply.tools?.map(({ name, input }, index) => ({
    index,
    id: `call_${id}_${index}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", created: 0, model: request.model };
  const finish_reason = reply.stop_reason ?? (tool_calls ? "tool_calls" : "stop");
  yield {
    ...chunk,
    choices: [{ index: 0, delta: { role: "assistant", content: reply.text, tool_calls }, finish_reason }],
  };
  yield {
    ...chunk,
    choices: [],
    usage: { prompt_tokens: tokens(request), completion_tokens: tokens(reply), ...reply.usage },
  };
}

/** A call as tests look at it, whichever API it came by. */
function describe(request, api, headers) {
  const tools = (request.tools ?? []).map((tool) => tool.name ?? tool.function.name);
  const said = (content) =>
    typeof content === "string"
      ? content
      : (content ?? []).map((block) => block.text ?? block.content ?? "").join("\n");
  const heard = request.messages.filter(({ role }) => role !== "assistant" && role !== "system");
  return {
    api,
    request,
    headers,
    tools,
    model: request.model,
    system: request.system ?? request.messages[0].content,
    /** All that was said to the model in this conversation, and the newest message alone. */
    prompt: heard.map(({ content }) => said(content)).join("\n"),
    last: said(heard.at(-1).content),
    turn: request.messages.filter(({ role }) => role === "assistant").length,
  };
}

/**
 * `server.answer(call)` gives `{ text?, tools?: [{ name, input }], stop_reason?, usage? }`, or `{ status, type, message?,
 * headers?, details? }` for an HTTP error, or `{ stream_error }` or `{ drop: true }` for a stream that breaks.
 */
export async function startModelServer(answer) {
  const model = { answer, calls: [], refused: [], url: "", close: () => {} };
  const server = createServer(async (incoming, response) => {
    const fail = ({ status, type, message = type, headers, details }) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify({ type: "error", error: { type, message, details } }));
    const api = { "/v1/messages": "anthropic", "/v1/chat/completions": "openai" }[incoming.url];
    if (!api) return fail({ status: 404, type: "not_found_error" });
    const request = await json(incoming);
    const message = api === "anthropic" && objection(request);
    if (message) {
      model.refused.push(message);
      return fail({ status: 400, type: "invalid_request_error", message });
    }
    const call = describe(request, api, incoming.headers);
    const id = model.calls.push(call);
    const reply = await model.answer(call);
    if (reply.status) return fail(reply);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (api === "anthropic")
      for (const event of anthropicEvents(request, reply, id))
        response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    else for (const chunk of openAiChunks(request, reply, id)) response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.end(api === "openai" ? "data: [DONE]\n\n" : "");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  model.url = `http://127.0.0.1:${server.address().port}`;
  model.close = () => server.close().closeAllConnections();
  return model;
}

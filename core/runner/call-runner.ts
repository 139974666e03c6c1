import { AgentikasError } from "../errors.ts";

export interface RunnerAddress {
  url: string;
  token: string;
  /** What carries the request, if not the network. */
  via?: { fetch(url: string, init: RequestInit): Promise<Response> };
}

/** A GET, or with a body a POST, to a runner's HTTP interface. A `FormData` body goes as it is. */
export async function sendToRunner(
  { url, token, via }: RunnerAddress,
  path: string,
  body?: unknown,
): Promise<Response> {
  const init = {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}` },
    body: body instanceof FormData ? body : JSON.stringify(body),
  };
  const target = new URL(path, url).href;
  const response = await (via ? via.fetch(target, init) : fetch(target, init)).catch(() => undefined);
  if (response?.ok) return response;
  await response?.body?.cancel();
  const message = `The runner did not answer (${response?.status ?? "no connection"}).`;
  throw new AgentikasError("runner-unavailable", message, { retry: true });
}

export const callRunner = async (runner: RunnerAddress, path: string, body?: unknown): Promise<unknown> =>
  (await sendToRunner(runner, path, body)).json();

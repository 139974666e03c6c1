import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import { createServer as createSecureServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { afterAll, expect } from "vitest";
import { AgentikasError } from "#core/errors.ts";
import type { Access, Scope } from "#core/runner/job.ts";
import type { Operation, OutputOf, RequestOf } from "#core/runner/operations.ts";
import { temporaryFolder } from "./support.ts";

const stops: (() => unknown)[] = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

/** A loopback server that lasts for the test file, and the requests that it has had. */
export async function serve(listener: RequestListener, tls?: ServerOptions) {
  const requests: IncomingMessage[] = [];
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  server.on("request", (request) => requests.push(request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  stops.push(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, port, requests };
}

/** A bare repository over git's HTTP protocol. With `authorization`, nothing else gets in. */
export async function serveGit(repository: { url: string }, authorization?: string) {
  const server = await serve(async (request, response) => {
    if (authorization && request.headers.authorization !== authorization) {
      return void response.writeHead(401, { "www-authenticate": "Basic" }).end();
    }
    const { pathname, search } = new URL(request.url ?? "", "http://localhost");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: dirname(repository.url),
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "test",
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname.replace("/app.git", `/${basename(repository.url)}`),
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"] as string,
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => {}));
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const headers = Object.fromEntries(
      output
        .toString("latin1", 0, end)
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(Number.parseInt(headers.Status ?? "200", 10), headers).end(output.subarray(end + 4));
  });
  return { ...server, url: `${server.url}/app.git` };
}

export interface Caller {
  scope: Scope;
  access: Partial<Access>;
}

export function clientOf(url: string, token: string) {
  const post = (path: string, body: unknown): Promise<Response> =>
    fetch(url + path, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  const call = async (path: string, body: unknown) => JSON.parse(await (await post(path, body)).text());
  const job = async <Name extends Operation>(caller: Caller, operation: Name, input: RequestOf<Name>) => {
    const status = await call("/jobs", { ...caller, id: crypto.randomUUID(), operation, input, wait_ms: 110_000 });
    if (status.status === "failed") throw AgentikasError.from(status.failure);
    return status.output as OutputOf<Name>;
  };
  const health = async () =>
    JSON.parse(await (await fetch(`${url}/health`, { headers: { authorization: `Bearer ${token}` } })).text());
  return { url, token, post, call, job, health };
}

export const MAIN = join(import.meta.dirname, "../../containers/runner/main.ts");

/** The runner as the launcher starts it. */
export async function startRunner(
  env: Record<string, string> = {},
  { program = MAIN, ...user }: { program?: string; uid?: number; gid?: number } = {},
) {
  const home = env.RUNNER_HOME ?? temporaryFolder();
  const child = spawn(process.execPath, [program], {
    env: { ...process.env, RUNNER_HOME: home, RUNNER_TOKEN: "runner-token", RUNNER_PORT: "0", ...env },
    stdio: ["pipe", "pipe", "inherit"],
    ...user,
  });
  const exited = once(child, "exit");
  stops.push(() => child.kill() && exited);
  const failed = exited.then(() => Promise.reject(new Error("The runner ended before it was ready.")));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  return { ...clientOf(`http://127.0.0.1:${JSON.parse(line).port}`, "runner-token"), child, exited, home };
}

/** What `expect(...).rejects.toMatchObject` wants for a failure. */
export const failure = (code: string, message = /./, retry = false) => ({
  failure: { code, retry },
  message: expect.stringMatching(message),
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import { createServer as createSecureServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { basename, dirname } from "node:path";
import { buffer } from "node:stream/consumers";

/** A loopback server that ends with its process, and the requests that it has had. */
export async function serve(listener: RequestListener, tls?: ServerOptions) {
  const requests: IncomingMessage[] = [];
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  server.on("request", (request) => requests.push(request));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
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

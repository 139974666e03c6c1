import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createSecureContext, type SecureContext, connect as secureConnect, TLSSocket } from "node:tls";
import { failureOf } from "#core/errors.ts";
import { PACKAGE_HEADERS, REFUSED_HEADER } from "#core/runner/registries.ts";
import type { Authority } from "./authority.ts";
import { packageSettings } from "./settings.ts";
import { connectTo, nameOf } from "./upstream.ts";

export interface Route {
  mayBePrivate: boolean;
  /** The proxy then makes each request itself: reads only, with the token added and redirects followed. */
  through?: Authority;
  /** Another service then makes the request in its turn, and may still refuse it. */
  relay?: (url: URL) => URL;
}

export interface Policy {
  /** Undefined refuses the host. */
  route(url: URL): Promise<Route | undefined>;
  authorization?(url: URL): string | undefined;
}

const MAX_REDIRECTS = 5;
const KEPT_BACK = /^(connection|keep-alive|transfer-encoding|set-cookie)$/;

const headersWhere = (message: IncomingMessage, keep: (name: string) => boolean): IncomingMessage["headers"] =>
  Object.fromEntries(Object.entries(message.headers).filter(([name]) => keep(name)));

/** An HTTP proxy that reaches only what its policy allows. */
export class PackageProxy implements AsyncDisposable {
  readonly server: Server;
  /** What could not be reached, and why. */
  readonly problems = new Set<string>();
  readonly #policy: Policy;
  readonly #sockets = new Set<Duplex>();
  readonly #opened = new WeakMap<Duplex, { origin: string; route: Route }>();
  readonly #agents = new Map<string, Agent>();

  constructor(policy: Policy) {
    this.#policy = policy;
    this.server = createServer({ requestTimeout: 0, keepAliveTimeout: 60_000 }, (incoming, response) => {
      this.#forward(incoming, response).catch((error) => {
        if (response.headersSent) return void response.destroy();
        this.#note(incoming.headers.host, error);
        response.writeHead(502).end();
      });
    });
    this.server.maxConnections = 512;
    this.server.on("connection", (socket) => this.#track(socket));
    this.server.on("connect", (incoming, client: Socket, head) => {
      this.#tunnel(incoming, client, head).catch((error) => {
        this.#note(incoming.url, error);
        client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
      });
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const each of [...this.#sockets, ...this.#agents.values()]) each.destroy();
    this.server.close();
  }

  async #tunnel(incoming: IncomingMessage, client: Socket, head: Buffer): Promise<void> {
    const url = new URL(`https://${incoming.url}`);
    const route = await this.#policy.route(url);
    if (!route) return void client.end(`HTTP/1.1 403 ${this.#refuse(url)}\r\n\r\n`);
    const established = "HTTP/1.1 200 Connection established\r\n\r\n";
    if (head.length > 0) client.unshift(head);
    if (route.through) {
      const secureContext = await route.through.contextFor(nameOf(url));
      client.write(established);
      const plain = new TLSSocket(client, { isServer: true, secureContext });
      this.#opened.set(plain, { origin: url.origin, route });
      this.server.emit("connection", plain);
      return;
    }
    const upstream = this.#track(await connectTo(url, route.mayBePrivate));
    client.write(established);
    await Promise.allSettled([pipeline(client, upstream), pipeline(upstream, client)]);
  }

  async #forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const opened = this.#opened.get(incoming.socket);
    const first = new URL(incoming.url ?? "", opened?.origin);
    const route = opened?.origin === first.origin ? opened.route : await this.#policy.route(first);
    if (!route) return void response.writeHead(403, this.#refuse(first)).end();
    if (incoming.method !== "GET" && incoming.method !== "HEAD") return void response.writeHead(405).end();
    const start = route.relay?.(first) ?? first;
    let url = start;
    for (let hop = 0; ; hop++) {
      const authorization = this.#policy.authorization?.(url);
      const headers = { ...headersWhere(incoming, (name) => PACKAGE_HEADERS.test(name)), host: url.host };
      const outgoing = request({
        agent: this.#agentFor(url, route.mayBePrivate && url.hostname === start.hostname),
        method: incoming.method,
        path: url.pathname + url.search,
        headers: { ...headers, ...(authorization && { authorization }) },
      });
      const [answer] = (await once(outgoing.end(), "response")) as [IncomingMessage];
      outgoing.on("error", () => answer.destroy());
      const { statusCode = 502, headers: received } = answer;
      if (route.relay && received[REFUSED_HEADER]) this.#refuse(first);
      if (!route.through || !received.location || statusCode < 300 || statusCode > 308 || hop === MAX_REDIRECTS) {
        response.writeHead(
          statusCode,
          headersWhere(answer, (name) => !KEPT_BACK.test(name)),
        );
        return pipeline(answer, response);
      }
      answer.resume();
      url = new URL(received.location, url);
    }
  }

  #agentFor(url: URL, mayBePrivate: boolean): Agent {
    const key = `${url.origin} ${mayBePrivate}`;
    const agent = this.#agents.get(key) ?? new Agent({ keepAlive: true });
    this.#agents.set(key, agent);
    agent.createConnection = (_, done) => {
      open(url, mayBePrivate).then(
        (socket) => done?.(null, this.#track(socket)),
        (error) => done?.(error, undefined as never),
      );
      return undefined;
    };
    return agent;
  }

  #track<Stream extends Duplex>(socket: Stream): Stream {
    this.#sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => this.#sockets.delete(socket));
  }

  #refuse(url: URL): string {
    this.#note(url.host, "it is not a package host. If the install needs it, add it to the repository's allowed_hosts");
    return "Not a package host";
  }

  #note(host: string | undefined, reason: unknown): void {
    if (this.problems.size < 10)
      this.problems.add(`${host?.slice(0, 200)} was not reached: ${failureOf(reason).message}`);
  }
}

let trusted: SecureContext | undefined;

async function open(url: URL, mayBePrivate: boolean): Promise<Socket> {
  trusted ??= createSecureContext({ ca: (await packageSettings()).certificates });
  const socket = await connectTo(url, mayBePrivate);
  if (url.protocol === "http:") return socket;
  const host = nameOf(url);
  return secureConnect({ socket, host, servername: isIP(host) ? undefined : host, secureContext: trusted });
}

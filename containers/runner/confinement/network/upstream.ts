import { once } from "node:events";
import { request } from "node:http";
import { request as secureRequest } from "node:https";
import { connect, type Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { endpointOf, loginOf, portOf } from "#core/runner/registries.ts";
import { publicAddresses } from "../addresses.ts";
import { packageSettings } from "./settings.ts";

const CONNECT_DEADLINE_MS = 30_000;

export const nameOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "");

/** A connection to `url`'s host, through this machine's own proxy if it has one. */
export async function connectTo(url: URL, mayBePrivate: boolean): Promise<Socket> {
  const signal = AbortSignal.timeout(CONNECT_DEADLINE_MS);
  const addresses = mayBePrivate ? [] : await publicAddresses(url.hostname);
  const proxy = await proxyFor(url);
  if (proxy) return tunnel(new URL(proxy), endpointOf(url), signal);
  const host = addresses.find((address) => address.includes(".")) ?? addresses[0] ?? nameOf(url);
  const socket = connect({ host, port: portOf(url), noDelay: true });
  await once(socket, "connect", { signal }).catch((error) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

async function proxyFor(url: URL): Promise<string | undefined> {
  const inEnvironment = Object.keys(process.env).some((name) => /^(https?|all)_proxy$/i.test(name));
  return inEnvironment ? getProxyForUrl(url.href) : (await packageSettings()).proxy;
}

async function tunnel(proxy: URL, endpoint: string, signal: AbortSignal): Promise<Socket> {
  const login = loginOf(proxy);
  const headers = { host: endpoint, ...(login && { "proxy-authorization": login }) };
  const send = proxy.protocol === "https:" ? secureRequest : request;
  const asking = send(proxy.origin, { method: "CONNECT", path: endpoint, headers, agent: false }).end();
  const [answer, socket] = await once(asking, "connect", { signal }).catch((error) => {
    asking.on("error", () => {}).destroy();
    throw error;
  });
  if (answer.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`this machine's proxy answered ${answer.statusCode}`);
}

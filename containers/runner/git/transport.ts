import { isIP } from "node:net";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { AgentikasError } from "#core/errors.ts";
import type { Access } from "#core/runner/job.ts";
import { loginOf } from "#core/runner/registries.ts";
import { publicAddresses } from "../confinement/addresses.ts";
import type { GitOptions } from "./run-git.ts";

/** How git reaches one origin. `url` holds no credential, so it may stand in arguments and messages. */
export interface Transport extends Required<Pick<GitOptions, "env" | "config">> {
  url: string;
  local: boolean;
  secrets: string[];
}

const NETWORK_SETTINGS = /^((https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/i;
const PERSONAL_SETTINGS = /^(HOME|USER|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|GIT_SSH(_COMMAND)?)$/;
const SSH = /^(ssh:\/\/[^-]|(\w[\w.-]*@)?\w[\w.-]*:(?!\/\/|:))/;

const hostSettings = (names: RegExp): Transport["env"] =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name)));

/** The admin's own ssh keys, credential helpers and `safe.directory` serve the repositories that the admin registered. */
const personal = (): Transport["env"] => ({
  ...hostSettings(PERSONAL_SETTINGS),
  GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL,
  GIT_CONFIG_NOSYSTEM: process.env.GIT_CONFIG_NOSYSTEM,
});

export async function transportFor(access: Access): Promise<Transport> {
  const url = access.url.trim();
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return httpTransport(new URL(url), access);
  const local = isAbsolute(url) || url.startsWith("file://");
  if (!local && !SSH.test(url)) {
    const message = "The repository's URL must be https, http, ssh, file:// or an absolute path.";
    throw new AgentikasError("repo-unreachable", message);
  }
  if (!access.trusted) {
    const message = "Local paths and ssh need a repository registered with the admin token. Use an https URL.";
    throw new AgentikasError("repo-unreachable", message);
  }
  if (!local) return { url, local, secrets: [], config: [], env: { ...personal(), GIT_ALLOW_PROTOCOL: "ssh" } };
  const path = isAbsolute(url) ? url : fileURLToPath(url);
  return { url: path, local, secrets: [], config: [], env: { ...personal(), GIT_ALLOW_PROTOCOL: "file" } };
}

async function httpTransport(url: URL, access: Access): Promise<Transport> {
  const authorization = access.authorization ?? loginOf(url);
  if (authorization && /[\r\n]/.test(authorization)) {
    throw new AgentikasError("repo-auth", "The repository's token holds a line break. Register it again.");
  }
  const token = authorization?.split(" ").at(-1) ?? "";
  const password = /^basic /i.test(authorization ?? "") ? Buffer.from(token, "base64").toString().split(":") : [];
  url.username = "";
  url.password = "";
  const config: Transport["config"] = [
    ["http.lowSpeedLimit", "1"],
    ["http.lowSpeedTime", "60"],
  ];
  if (authorization) config.push([`http.${url.origin}/.extraHeader`, `Authorization: ${authorization}`]);
  // A redirect could lead to a private address, or carry the token to another host.
  if (authorization || !access.trusted) config.push(["http.followRedirects", "false"]);
  if (!access.trusted) config.push(...(await pinned(url)));
  const mine = access.trusted && !authorization;
  return {
    url: url.href,
    local: false,
    secrets: [token, ...password].filter((secret) => secret.length >= 8),
    config,
    env: {
      ...hostSettings(NETWORK_SETTINGS),
      ...(mine && personal()),
      GIT_ALLOW_PROTOCOL: mine ? "http:https:ssh" : "http:https",
    },
  };
}

async function pinned(url: URL): Promise<Transport["config"]> {
  const addresses = await publicAddresses(url.hostname).catch((error: NodeJS.ErrnoException) => {
    const message =
      error instanceof AgentikasError ? error.message : `${url.hostname} cannot be found. Check the repository's URL.`;
    throw new AgentikasError("repo-unreachable", message, { retry: error.code === "EAI_AGAIN" });
  });
  if (url.hostname.startsWith("[") || isIP(url.hostname)) return [];
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const list = addresses.map((address) => (isIP(address) === 6 ? `[${address}]` : address));
  return [["http.curloptResolve", `${url.hostname}:${port}:${list.join(",")}`]];
}

import type { Command } from "commander";
import { AgentikasError } from "#core/errors.ts";
import { Name } from "#core/tenants/settings.ts";
import { Api } from "./api.ts";
import { deployedToken } from "./deploy/record.ts";
import { runningInstance } from "./instance/launch.ts";
import { localTenant } from "./local-tenant.ts";
import { loadSettings } from "./settings.ts";

export interface ConnectOptions {
  url?: string;
  key?: string;
  tenant?: string;
}

export const connectOptions = (command: Command): Command =>
  command
    .option("--url <url>", "a deployment's address (default: the instance running on this machine)")
    .option("--key <key>", "a tenant's key or the admin token (default: AGENTIKAS_KEY, else the admin token)");

export const tenantOptions = (command: Command): Command =>
  connectOptions(command).option("--tenant <id>", 'the tenant (default: "local", with no --url and no key)');

/** An id as it goes into a path. */
export function tenantId(id: string): string {
  const { error } = Name.safeParse(id);
  if (error) throw new AgentikasError("bad-setting", `"${id}" is not a tenant's id. ${error.issues[0]?.message}`);
  return id;
}

/** An empty `--key` is a script's unset variable, which must not fall back to the admin token. */
function givenKey({ key = process.env.AGENTIKAS_KEY?.trim() || undefined }: ConnectOptions): string | undefined {
  if (key === undefined || /^[!-~]+$/.test(key.trim())) return key?.trim();
  throw new AgentikasError("bad-setting", "The key is empty, or has a character that no key has. Copy it again.");
}

function originOf(url: string): string {
  const scheme = /^(localhost|127\.0\.0\.1)(:|\/|$)/.test(url) ? "http" : "https";
  const address = URL.parse(/^\w+:\/\//.test(url) ? url : `${scheme}://${url}`);
  if (address && /^https?:$/.test(address.protocol)) return address.origin;
  throw new AgentikasError("bad-setting", `--url: "${url}" is not an http:// or https:// address.`);
}

/** The deployment at `url`, or else the instance that runs on this machine. */
export async function connect(options: ConnectOptions): Promise<Api> {
  const settings = loadSettings();
  const key = givenKey(options);
  if (options.url === undefined) {
    const local = await runningInstance(settings);
    if (local) return key ? new Api(local.url, key) : local;
    throw new AgentikasError(
      "not-running",
      "Agentikas is not running here. Start it with `agentikas start`, or name a deployment with --url.",
    );
  }
  const origin = originOf(options.url.trim());
  const token = key ?? deployedToken(settings.home, origin) ?? settings.given.admin_token;
  if (token) return new Api(origin, token);
  // The token that this machine made for itself is not sent elsewhere.
  const local = await runningInstance(settings);
  if (local?.url === origin) return local;
  throw new AgentikasError("unauthorized", `No key is known for ${origin}. Set AGENTIKAS_KEY, or give --key.`);
}

/** `base` is the path of the tenant's routes. */
export async function connectTenant(options: ConnectOptions): Promise<{ api: Api; base: string }> {
  if (options.tenant === undefined && (options.url || givenKey(options)))
    throw new AgentikasError("bad-setting", "Say which tenant with --tenant.");
  const api = await connect(options);
  return { api, base: `/t/${tenantId(options.tenant ?? (await localTenant(api)))}` };
}

import type { Command } from "commander";
import { AgentikasError } from "#core/errors.ts";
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
  connectOptions(command).option("--tenant <id>", 'the tenant (default: "local", on this machine)');

/** The deployment at `url`, or else the instance that runs on this machine. */
export async function connect({ url, key = process.env.AGENTIKAS_KEY?.trim() }: ConnectOptions): Promise<Api> {
  const settings = loadSettings();
  if (!url) {
    const local = await runningInstance(settings);
    if (local) return key ? new Api(local.url, key) : local;
    throw new AgentikasError(
      "not-running",
      "Agentikas is not running here. Start it with `agentikas start`, or name a deployment with --url.",
    );
  }
  const address = URL.parse(/^\w+:\/\//.test(url) ? url : `https://${url}`);
  if (!address?.protocol.startsWith("http"))
    throw new AgentikasError("bad-setting", `--url: "${url}" is not an http:// or https:// address.`);
  // The token that this machine made for itself is not sent elsewhere.
  const token = key || deployedToken(settings.home, address.origin) || settings.given.admin_token;
  if (token) return new Api(address.origin, token);
  throw new AgentikasError("unauthorized", `No key is known for ${address.origin}. Set AGENTIKAS_KEY, or give --key.`);
}

export async function connectTenant(options: ConnectOptions): Promise<{ api: Api; tenant: string }> {
  if (options.url && !options.tenant) throw new AgentikasError("bad-setting", "Say which tenant with --tenant.");
  const api = await connect(options);
  return {
    api,
    tenant: encodeURIComponent(
      options.tenant ?? (options.key || process.env.AGENTIKAS_KEY ? "local" : await localTenant(api)),
    ),
  };
}

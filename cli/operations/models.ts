import { type Command, Option } from "commander";
import { AgentikasError } from "#core/errors.ts";
import type { TenantView } from "#core/schemas/operations.ts";
import { connectTenant } from "../connect.ts";
import { ask } from "../terminal.ts";
import { type Options, print, table } from "./output.ts";

interface ModelOptions extends Options {
  tier?: string[];
  mode?: string;
  fallback?: string;
  anthropicUrl?: string;
  anthropicKey?: boolean;
  localUrl?: string;
  localModel?: string;
  localContext?: string;
  localKey?: boolean;
}

export const modelOptions = (command: Command): Command =>
  command
    .option("--tier <tier=model...>", "use another model for a tier; TIER=default goes back")
    .option("--anthropic-key", "read its own Anthropic key from standard input")
    .option("--no-anthropic-key", "remove that key")
    .option("--anthropic-url <url>", 'where Anthropic\'s API is, or "default"')
    .option("--local-url <url>", 'its own OpenAI-compatible server, or "default"')
    .option("--local-model <model>", "that server's model")
    .option("--local-context <tokens>", "that server's context")
    .option("--local-key", "read that server's key from standard input")
    .option("--no-local-key", "remove that key")
    .addOption(new Option("--mode <mode>", "Anthropic or the local server").choices(["live", "local", "default"]))
    .addOption(new Option("--fallback <mode>", "what to use when Anthropic is down").choices(["local", "default"]));

const orNull = (value?: string): string | null | undefined => (value === "default" ? null : value);

/** Keys are not taken as arguments, which the shell's history and the list of processes would keep. */
async function readKey(wanted: boolean | undefined, name: string): Promise<string | null | undefined> {
  if (!wanted) return wanted === false ? null : undefined;
  const key = (await ask(process.stdin.isTTY ? `${name}: ` : ""))?.trim();
  if (key) return key;
  throw new AgentikasError("bad-setting", `${name} was not on standard input. Pipe it in, on a line of its own.`);
}

function tiersOf({ tiers, tiers_in_force }: TenantView, given: string[]): Record<string, string | null> {
  const known = Object.keys({ ...tiers_in_force, ...tiers });
  const changed: Record<string, string | null> = {};
  for (const text of given) {
    const [, tier = "", model] = /^([^=]+)=(.+)$/.exec(text) ?? [];
    if (!model || !known.includes(tier))
      throw new AgentikasError("bad-setting", `--tier ${text}: Write TIER=MODEL. The tiers are ${known.join(", ")}.`);
    changed[tier] = model === "default" ? null : model;
  }
  return changed;
}

function localServerOf({ local_llm: old }: TenantView, options: ModelOptions): object | null | undefined {
  const { localUrl: url = old?.url, localModel: model = old?.model, localContext } = options;
  if ((options.localUrl ?? options.localModel ?? localContext) === undefined) return undefined;
  if (url === "default") return null;
  if (!url || !model) throw new AgentikasError("bad-setting", "A local server needs --local-url and --local-model.");
  if (localContext !== undefined && !/^[1-9]\d*$/.test(localContext))
    throw new AgentikasError("bad-setting", "--local-context: Give a number of tokens, such as 32768.");
  return { url, model, context_tokens: localContext ? Number(localContext) : old?.context_tokens };
}

function describe(shown: TenantView): string {
  const { policy, secrets_set, anthropic_base_url, local_llm, tiers } = shown;
  const shared = policy.operator_models ? "the installation's, if it has one" : "none";
  // The installation's keys are not sent to an address that the tenant named.
  const key = (name: (typeof secrets_set)[number], ownAddress: unknown): string =>
    secrets_set.includes(name) ? "its own" : ownAddress ? "none" : shared;
  return table([
    ["mode", shown.mode ?? "default"],
    ["fallback", shown.fallback ?? "none"],
    ["anthropic url", anthropic_base_url ?? "default"],
    ["anthropic key", key("anthropic_api_key", anthropic_base_url)],
    ["local server", local_llm ? `${local_llm.model} at ${local_llm.url}` : shared],
    ["local key", key("local_llm_api_key", local_llm)],
    ...Object.entries(shown.tiers_in_force).map(([tier, model]) => [
      `tier ${tier}`,
      tier in tiers ? `${model} (its own)` : model,
    ]),
  ]);
}

export async function models(options: ModelOptions): Promise<void> {
  const { api, base } = await connectTenant(options);
  let shown = await api.call<TenantView>("GET", `${base}/settings`);
  const changes = {
    tiers: options.tier && tiersOf(shown, options.tier),
    mode: orNull(options.mode),
    fallback: orNull(options.fallback),
    anthropic_base_url: orNull(options.anthropicUrl),
    local_llm: localServerOf(shown, options),
    anthropic_api_key: await readKey(options.anthropicKey, "The Anthropic key"),
    local_llm_api_key: await readKey(options.localKey, "The local server's key"),
  };
  if (Object.values(changes).some((value) => value !== undefined))
    shown = await api.call("PATCH", `${base}/settings`, changes);
  print(options, shown, describe(shown));
}

import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { unless, type Wrangler } from "./wrangler.ts";

// What is asked of a Cloudflare account, and made there.

const Accounts = z.object({ accounts: z.array(z.object({ id: z.string(), name: z.string() })) });
const Databases = z.array(z.object({ uuid: z.string(), name: z.string() }));
const Secrets = z.array(z.object({ name: z.string() }));

export async function chooseAccount(wrangler: Wrangler): Promise<string> {
  const named = process.env.CLOUDFLARE_ACCOUNT_ID?.trim();
  if (named) return named;
  const said = await wrangler(["whoami", "--json"]).catch(unless(/"loggedIn": ?false/, undefined));
  if (!said) {
    const remedy = "Run `npx wrangler login`, or set CLOUDFLARE_API_TOKEN.";
    throw new AgentikasError("not-signed-in", `You are not signed in to Cloudflare. ${remedy}`);
  }
  const { accounts } = Accounts.parse(JSON.parse(said));
  if (accounts[0] && accounts.length === 1) return accounts[0].id;
  const choices = accounts.map(({ id, name }) => `\n  ${id}  ${name}`).join("");
  throw new AgentikasError("bad-setting", `Set CLOUDFLARE_ACCOUNT_ID to the account to deploy to.${choices}`);
}

/** Name to id. */
export async function listDatabases(wrangler: Wrangler): Promise<Map<string, string>> {
  const databases = Databases.parse(JSON.parse(await wrangler(["d1", "list", "--json"])));
  return new Map(databases.map(({ name, uuid }) => [name, uuid]));
}

/** A Worker that has not been deployed has none. */
export async function secretNames(wrangler: Wrangler, worker: string): Promise<string[]> {
  const said = await wrangler(["secret", "list", "--name", worker]).catch(unless(/Worker "\S+" not found/, "[]"));
  return Secrets.parse(JSON.parse(said)).map(({ name }) => name);
}

/** Cloudflare's code 10004 says that the bucket exists and is this account's. */
export const ensureBucket = (wrangler: Wrangler, name: string): Promise<unknown> =>
  wrangler(["r2", "bucket", "create", name]).catch(unless(/\[code: 10004\]/, undefined));

export async function ensureDatabases(
  wrangler: Wrangler,
  names: string[],
  existing: Map<string, string>,
): Promise<Map<string, string>> {
  const missing = names.filter((name) => !existing.has(name));
  await Promise.all(missing.map((name) => wrangler(["d1", "create", name])));
  return missing.length ? listDatabases(wrangler) : existing;
}

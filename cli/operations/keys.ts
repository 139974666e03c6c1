import { sha256 } from "#core/hash.ts";
import type { KeyView, NewKey } from "#core/schemas/operations.ts";
import { connectTenant } from "../connect.ts";
import { type Options, print, table } from "./output.ts";

async function call<Result>(options: Options, method: string, path = "", body?: object): Promise<Result> {
  const { api, base } = await connectTenant(options);
  return api.call<Result>(method, `${base}/keys${path}`, body);
}

/** A key itself can stand for its id, but only its hash goes into a path, which is logged. */
const pathOf = (id: string): string => `/${id.includes("ak_") ? sha256(id.trim()) : encodeURIComponent(id)}`;

function printKey(options: Options, key: NewKey): void {
  console.error(`The ${key.role} key ${key.id} is shown only this once.`);
  print(options, key, key.api_key);
}

export async function list(options: Options): Promise<void> {
  const { keys } = await call<{ keys: KeyView[] }>(options, "GET");
  const rows = keys.map(({ id, name, role, created_at }) => [id, role, new Date(created_at).toISOString(), name]);
  print(options, keys, table([["ID", "ROLE", "ISSUED", "NAME"], ...rows]));
}

export async function create(name: string, options: Options & { role: string }): Promise<void> {
  printKey(options, await call(options, "POST", "", { name, role: options.role }));
}

export async function rotate(id: string, options: Options): Promise<void> {
  printKey(options, await call(options, "POST", `${pathOf(id)}/rotate`));
}

export async function revoke(id: string, options: Options): Promise<void> {
  const revoked = await call<{ id: string }>(options, "DELETE", pathOf(id));
  print(options, revoked, `Revoked ${revoked.id}.`);
}

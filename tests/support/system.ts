import { inject } from "vitest";
import { FILES, SCRIPT } from "./shop.ts";
import { tenantAt } from "./tenant.ts";

/** The shared instance: `{ url, home, skills }`. */
export const instance = () => inject("instance");

export const newTenant = (script) => tenantAt(instance().url, script);

/** A tenant whose only repository is the shop, and whose model does the shop's honest feature but for `script`. */
export async function shopTenant(script = {}, { files = {}, settings = {} } = {}) {
  const tenant = await newTenant({ ...SCRIPT, ...script });
  return Object.assign(tenant, { bare: await tenant.addRepo({ ...FILES, ...files }, settings) });
}

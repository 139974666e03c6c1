import { failureOf } from "#core/errors.ts";
import type { Api } from "./api.ts";

/** The tenant that the command line and the sign-in link use. */
export async function localTenant(api: Api): Promise<string> {
  const id = "local";
  await api.call("POST", "/admin/tenants", { id }).catch((error: unknown) => {
    if (failureOf(error).code !== "conflict") throw error;
  });
  return id;
}

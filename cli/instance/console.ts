import type { Api } from "../api.ts";

/** Gives the folder that the gateway serves as its assets. */
export async function buildConsole(_buildDir: string): Promise<string | undefined> {
  return undefined;
}

export async function signInLink(api: Api, _tenant: string): Promise<string> {
  return api.url;
}

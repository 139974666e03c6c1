import type { Access } from "#core/runner/job.ts";
import { endpointOf, registryAuthorization, tenantEndpoints } from "#core/runner/registries.ts";
import { OUTBOUND } from "../../container/image.ts";
import type { CommandResult } from "../../context.ts";
import { makeScratch } from "../../jobs/store.ts";
import type { ConfinedCommand, Place } from "../confine.ts";
import { findProgram } from "../toolchains.ts";
import { Authority } from "./authority.ts";
import { confineBridged } from "./bridged.ts";
import { isPackageHost, redirectingHosts } from "./hosts.ts";
import type { Route } from "./proxy.ts";

/** Runs an install, which may reach this machine's package hosts and those that the tenant has added. */
export async function confineInstall(command: ConfinedCommand, place: Place, access: Access): Promise<CommandResult> {
  if (OUTBOUND) return confineRelayed(command, place, OUTBOUND);
  const withToken = access.registries.map(({ url }) => endpointOf(new URL(url)));
  const opened = [...withToken, ...(findProgram("openssl") ? await redirectingHosts() : [])];
  await using keys = makeScratch(place.home);
  const authority = new Authority(keys.path);
  const route = async (url: URL): Promise<Route | undefined> => {
    const endpoint = endpointOf(url);
    const through = opened.includes(endpoint) ? authority : undefined;
    if (tenantEndpoints(access).includes(endpoint)) return { mayBePrivate: access.trusted, through };
    return (await isPackageHost(endpoint, place.home)) ? { mayBePrivate: true, through } : undefined;
  };
  const policy = { route, authorization: (url: URL) => registryAuthorization(access, url) };
  return await confineBridged(command, place, policy, opened.length > 0 ? [await authority.create()] : []);
}

/** In an instance, the list of hosts and the tokens are both outside, with the outbound handler. */
async function confineRelayed(
  command: ConfinedCommand,
  place: Place,
  outbound: { url: URL; authorization: string },
): Promise<CommandResult> {
  await using keys = makeScratch(place.home);
  const through = new Authority(keys.path);
  const relay = (url: URL): URL => new URL(`/packages?${new URLSearchParams({ url: url.href })}`, outbound.url);
  const policy = {
    route: async () => ({ mayBePrivate: true, through, relay }),
    authorization: (url: URL) => (url.origin === outbound.url.origin ? outbound.authorization : undefined),
  };
  return await confineBridged(command, place, policy, [await through.create()]);
}

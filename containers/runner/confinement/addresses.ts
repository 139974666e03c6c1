import { lookup } from "node:dns/promises";
import ipaddr from "ipaddr.js";
import { AgentikasError } from "#core/errors.ts";

function isPublicAddress(address: string): boolean {
  return ipaddr.process(address).range() === "unicast";
}

/** Connect to the addresses that this returns: a second look-up of the name might answer differently. */
export async function publicAddresses(hostname: string): Promise<string[]> {
  const found = await lookup(hostname.replace(/^\[|\]$/g, ""), { all: true });
  const addresses = found.map(({ address }) => address);
  if (addresses.every(isPublicAddress)) return addresses;
  throw new AgentikasError(
    "forbidden",
    `${hostname} is a private address, which only a repository registered with the admin token may use.`,
  );
}

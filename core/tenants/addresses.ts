import ipaddr from "ipaddr.js";
import { AgentikasError } from "../errors.ts";

/** Judges the URL as written. Where a name leads is for whoever connects to check. */
export function isPublicUrl(text: string, protocols: string[] = ["https:"]): boolean {
  const url = URL.parse(text);
  if (!url || !protocols.includes(url.protocol)) return false;
  const host = url.hostname.replace(/^\[|\]$|\.$/g, "");
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() === "unicast";
  return host.includes(".") && !/\.(localhost|local|internal|lan|home\.arpa)$/.test(host);
}

export function requirePublicUrl(field: string, url: string): void {
  if (isPublicUrl(url)) return;
  throw new AgentikasError(
    "forbidden",
    `${field} must be a public https:// address. Local paths and private addresses need the admin token.`,
  );
}

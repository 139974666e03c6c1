import type { Access } from "./job.ts";

/** The request headers that a registry needs. Logins and cookies from inside a sandbox are not among them. */
export const PACKAGE_HEADERS = /^(accept.*|user-agent|range|if-.*|npm-.*|cargo-protocol)$/;

/** Tells an outbound handler's refusal of a host from that host's own 403. */
export const REFUSED_HEADER = "agentikas-refused";

export const portOf = (url: URL): number => Number(url.port) || (url.protocol === "http:" ? 80 : 443);

/** What allow lists are keyed by. */
export const endpointOf = (url: URL): string => `${url.hostname}:${portOf(url)}`;

/** The tenant's own additions. An allowed host may be given as a name, a name and port, or a URL. */
export function tenantEndpoints({ allowed_hosts, registries }: Pick<Access, "allowed_hosts" | "registries">): string[] {
  return [...allowed_hosts, ...registries.map(({ url }) => url)].flatMap((text) => {
    const url = URL.parse(text.includes("://") ? text : `https://${text.trim()}`);
    return url ? [endpointOf(url)] : [];
  });
}

/** A token goes only to addresses under its registry's URL. One of the form `user:password` is a basic login. */
export function registryAuthorization({ registries }: Pick<Access, "registries">, url: URL): string | undefined {
  if (/(\.|%2e){2}(%2f|%5c|;)/i.test(url.pathname)) return undefined;
  const token = registries
    .map((registry) => ({ ...registry, base: new URL(registry.url.replace(/\/*$/, "/")) }))
    .sort((a, b) => b.base.pathname.length - a.base.pathname.length)
    .find(({ base }) => base.origin === url.origin && `${url.pathname}/`.startsWith(base.pathname))?.token;
  return token && (token.includes(":") ? `Basic ${Buffer.from(token).toString("base64")}` : `Bearer ${token}`);
}

/** The `Authorization` header for a login written into a URL. */
export function loginOf({ username, password }: URL): string | undefined {
  const login = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return login === ":" ? undefined : `Basic ${Buffer.from(login).toString("base64")}`;
}

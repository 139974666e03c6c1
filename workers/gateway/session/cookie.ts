import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import { LIFETIME_MS } from "./store.ts";

/** Browsers share a host's cookies among its ports, so each address has a name of its own. */
function cookieOf(c: Context): { name: string; secure: boolean } {
  const { protocol, host } = new URL(c.req.url);
  const secure = protocol === "https:";
  return { name: `${secure ? "__Host-" : ""}agentikas-${shortHash(host).slice(0, 8)}`, secure };
}

export const readCookie = (c: Context): string | undefined => getCookie(c, cookieOf(c).name);

/** An empty token removes the cookie. */
export function writeCookie(c: Context, token: string): void {
  const { name, secure } = cookieOf(c);
  setCookie(c, name, token, {
    path: "/",
    httpOnly: true,
    sameSite: "Strict",
    // Behind a proxy that ends TLS, only the browser knows that it used HTTPS.
    secure: secure || c.req.header("origin")?.startsWith("https:"),
    maxAge: token ? LIFETIME_MS.session / 1000 : 0,
  });
}

/** SameSite is not enough: another port or subdomain is the same site. Pages can set neither of these headers. */
export function requireOwnOrigin(c: Context): void {
  const site = c.req.header("sec-fetch-site");
  if (site ? site === "same-origin" : c.req.header("origin") === new URL(c.req.url).origin) return;
  throw new AgentikasError(
    "forbidden",
    "A session works only from the console's own pages. From elsewhere, send `Authorization: Bearer KEY`.",
  );
}

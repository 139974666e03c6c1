import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { sha256 } from "#core/hash.ts";
import { Session } from "#core/schemas/console.ts";
import { loadTenant } from "#core/tenants/tenant.ts";
import { isAdminToken, keyHolder, unknownKey } from "../auth.ts";
import type { Env } from "../env.ts";
import { type Route, route } from "../route.ts";
import { readCookie, requireOwnOrigin, writeCookie } from "./cookie.ts";
import { OVERVIEW_ROUTE } from "./overview.ts";
import { findSession, type Grant, issueToken, spendToken } from "./store.ts";

const Current = z.object({ session: Session.nullable() });

const SignIn = z.union([
  z.object({ key: z.string().trim(), tenant: z.string().trim().optional().describe("Only with the admin token") }),
  z.object({ code: z.string().describe("What follows # in a sign-in link") }),
]);

async function grantFor(env: Env, body: z.infer<typeof SignIn>): Promise<Grant> {
  if ("code" in body) {
    const grant = await spendToken(env, "link", body.code);
    if (grant) return grant;
    throw new AgentikasError(
      "unauthorized",
      "That link has been used or has expired. Sign in with a key, or start Agentikas again for a new link.",
    );
  }
  if (isAdminToken(env, body.key)) {
    if (!body.tenant) throw new AgentikasError("tenant-required", "That is the admin token. Say which tenant to open.");
    return { tenant: (await loadTenant(env, body.tenant)).id, key_hash: null };
  }
  const key_hash = sha256(body.key);
  const holder = await keyHolder(env, key_hash);
  if (!holder) throw unknownKey();
  return { tenant: holder.id, key_hash };
}

async function current(env: Env, grant: Grant | null): Promise<z.infer<typeof Current>> {
  if (!grant) return { session: null };
  const role = grant.key_hash ? (await keyHolder(env, grant.key_hash))?.role : "admin";
  return { session: role ? { tenant: grant.tenant, role } : null };
}

export const SESSION_ROUTES: Route[] = [
  OVERVIEW_ROUTE,
  route({
    method: "POST",
    path: "/admin/tenants/:tenant/sign-in-links",
    access: "admin",
    summary: "A link that opens the tenant's console once, within a day, with the admin's rights in that tenant",
    response: z.object({ path: z.string() }),
    async handle({ env, tenant }) {
      // A fragment reaches no log, and a program that previews the link does not use it up.
      return { path: `/sign-in#${await issueToken(env, "link", { tenant: tenant.id, key_hash: null })}` };
    },
  }),
  route({
    method: "POST",
    path: "/session",
    access: "public",
    summary: "Sign in to the console with a key or a link's code. Sets the session cookie",
    body: SignIn,
    response: Current,
    async handle({ env, c, body }) {
      requireOwnOrigin(c);
      const grant = await grantFor(env, body);
      const old = readCookie(c);
      if (old) await spendToken(env, "session", old);
      writeCookie(c, await issueToken(env, "session", grant));
      return current(env, grant);
    },
  }),
  route({
    method: "GET",
    path: "/session",
    access: "public",
    summary: "Whom the session cookie stands for",
    response: Current,
    async handle({ env, c }) {
      const token = readCookie(c);
      c.header("cache-control", "no-store");
      return current(env, token ? await findSession(env, token) : null);
    },
  }),
  route({
    method: "DELETE",
    path: "/session",
    access: "public",
    summary: "Sign out",
    response: Current,
    async handle({ env, c }) {
      requireOwnOrigin(c);
      await spendToken(env, "session", readCookie(c) ?? "");
      writeCookie(c, "");
      return { session: null };
    },
  }),
];

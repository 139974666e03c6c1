import appJwt from "universal-github-app-jwt";
import * as z from "zod";
import { AgentikasError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import type { ForgeSettings } from "../tenants/repo-settings.ts";
import { allowing, type Client, clientOf } from "./client.ts";
import { pkcs8Of } from "./private-key.ts";

const PERMISSIONS = {
  fetch: { contents: "read" },
  push: { contents: "write", workflows: "write" },
  merge: { contents: "write", pull_requests: "write", workflows: "write" },
  api: { contents: "read", issues: "write", pull_requests: "write", checks: "read", statuses: "read", actions: "read" },
} as const;
export type Purpose = keyof typeof PERMISSIONS;

/** Far less than a token's hour, so that a permission that was mended soon counts. */
const KEEP_MS = 300_000;
const REDELIVERY_MS = 3 * 24 * 3_600_000;
const MAX_DELIVERIES = 3;
const MAX_REDELIVERIES = 20;

const tokens = new Map<string, { token: string; until: number }>();
const cacheKey = (settings: ForgeSettings, purpose: Purpose): string => sha256(JSON.stringify([settings, purpose]));

const asApp = (settings: ForgeSettings): Client =>
  clientOf(settings, async () => {
    const { id = "", private_key = "" } = settings.app ?? {};
    return `Bearer ${(await appJwt({ id, privateKey: pkcs8Of(private_key) ?? "" })).token}`;
  });

const Installation = z.object({ id: z.number(), permissions: z.record(z.string(), z.string()) });

async function installationOf(settings: ForgeSettings): Promise<z.infer<typeof Installation>> {
  const installation = await asApp(settings).read(Installation, "GET {repository}/installation").catch(allowing(404));
  if (installation) return installation;
  throw new AgentikasError(
    "forge-missing",
    `The GitHub App is not installed on ${settings.repository}. Install it there.`,
  );
}

/** The tenant's own token, or an App's token for this repository and this purpose alone. */
export async function tokenFor(settings: ForgeSettings, purpose: Purpose): Promise<string> {
  if (settings.token) return settings.token;
  for (const [key, { until }] of tokens) if (until < Date.now()) tokens.delete(key);
  const kept = tokens.get(cacheKey(settings, purpose));
  if (kept) return kept.token;
  const { id, permissions: granted } = await installationOf(settings);
  // Asking for more than was granted is refused outright, with no word of what is missing.
  const permissions = Object.entries({ metadata: "read", ...PERMISSIONS[purpose] })
    .filter(([name]) => granted[name])
    .map(([name, level]) => [name, granted[name] === "read" ? "read" : level]);
  const { token } = await asApp(settings).read(
    z.object({ token: z.string() }),
    "POST /app/installations/{installation_id}/access_tokens",
    {
      installation_id: id,
      repositories: settings.repository.split("/").slice(1),
      permissions: Object.fromEntries(permissions),
    },
  );
  if (purpose === "fetch" || purpose === "api")
    tokens.set(cacheKey(settings, purpose), { token, until: Date.now() + KEEP_MS });
  return token;
}

export const forgetToken = (settings: ForgeSettings, purpose: Purpose): boolean =>
  tokens.delete(cacheKey(settings, purpose));

export async function missingPermissions(settings: ForgeSettings): Promise<string[]> {
  const { permissions } = await installationOf(settings);
  return Object.entries({ ...PERMISSIONS.api, contents: "write" })
    .filter(([name, level]) => permissions[name] !== "write" && permissions[name] !== level)
    .map(([name, level]) => `The App lacks the permission ${name}: ${level}.`);
}

const Delivery = z.object({
  id: z.union([z.number(), z.bigint()]),
  guid: z.string(),
  status_code: z.number(),
  delivered_at: z.string(),
});

/** GitHub never sends a failed webhook again by itself. */
export async function redeliverFailed(settings: ForgeSettings): Promise<void> {
  const app = asApp(settings);
  const deliveries = await app.read(z.array(Delivery), "GET /app/hook/deliveries", { per_page: 100 });
  const lost = [...Map.groupBy(deliveries, ({ guid }) => guid).values()]
    .filter(
      (tries) =>
        tries.length < MAX_DELIVERIES && !tries.some(({ status_code }) => status_code >= 200 && status_code < 300),
    )
    .flatMap((tries) => tries.slice(0, 1))
    .filter(({ delivered_at }) => Date.parse(delivered_at) > Date.now() - REDELIVERY_MS);
  for (const { id } of lost.reverse().slice(0, MAX_REDELIVERIES))
    await app.send("POST /app/hook/deliveries/{delivery_id}/attempts", { delivery_id: String(id) });
}

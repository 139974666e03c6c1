import { randomBytes } from "node:crypto";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import type { Deployment } from "./record.ts";

const KEY = "AGENTIKAS_SECRET_KEY";
const TOKEN = "AGENTIKAS_ADMIN_TOKEN";
const MIN_CHARS = 24;
const WHERE = "It is in deployments.json, under AGENTIKAS_HOME on the machine that first deployed.";

export interface Found {
  /** The names of the secrets of each Worker that needs the key, the gateway among them. */
  secrets: Record<string, string[]>;
  hasRecords: boolean;
  remembered: Deployment;
  /** From the environment. */
  given: Deployment;
}

const generated = (): string => randomBytes(32).toString("base64url");

/** Only secrets' names can be read back, so a second secret's name says which key a Worker has. */
const fingerprintOf = (key: string): string => `${KEY}_${shortHash(key).toUpperCase()}`;

/** The key to give to Workers that lack it. A key that may have encrypted something is never replaced. */
function keyFor({ secrets, hasRecords, remembered, given }: Found): string | undefined {
  const holding = Object.values(secrets).filter((names) => names.includes(KEY));
  const known = [given.secret_key, remembered.secret_key].filter((key) => key !== undefined);
  if (!holding.length && (known[0] || !hasRecords)) return known[0] ?? generated();
  const same = known.find((key) => holding.every((names) => names.includes(fingerprintOf(key))));
  if (same || holding.length === Object.keys(secrets).length) return same;
  const fresh = holding.length ? "" : " To start afresh instead, delete the database agentikas-records.";
  throw new AgentikasError(
    "secret-key-missing",
    `A Worker needs the key that encrypts this deployment's secrets, and this machine does not have it. Set ${KEY}. ${WHERE}${fresh}`,
  );
}

/** What to upload to each Worker, and what this machine must remember before it does. */
export function planSecrets(found: Found): {
  uploads: Record<string, Record<string, string>>;
  keep: Deployment & { admin_token: string };
} {
  const { secrets, remembered, given } = found;
  for (const [name, value] of Object.entries({ [KEY]: given.secret_key, [TOKEN]: given.admin_token })) {
    if (value && value.length < MIN_CHARS)
      throw new AgentikasError(
        "bad-setting",
        `${name} needs ${MIN_CHARS} characters or more on the internet. Lengthen or unset it.`,
      );
  }
  const hasToken = secrets.gateway?.includes(TOKEN);
  const admin_token = given.admin_token ?? remembered.admin_token ?? (hasToken ? undefined : generated());
  if (!admin_token)
    throw new AgentikasError(
      "admin-token-missing",
      `This machine lacks the deployment's admin token. Set ${TOKEN}. ${WHERE}`,
    );
  const key = keyFor(found);
  const uploads = Object.entries(secrets).map(([worker, names]) => [
    worker,
    {
      ...(key && !names.includes(KEY) && { [KEY]: key, [fingerprintOf(key)]: "1" }),
      // Another machine may have changed the token since this one remembered it.
      ...(worker === "gateway" && (!hasToken || given.admin_token) && { [TOKEN]: admin_token }),
    },
  ]);
  return { uploads: Object.fromEntries(uploads), keep: { admin_token, ...(key && { secret_key: key }) } };
}

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What this machine knows of a deployment. Cloudflare never gives a secret back. */
export interface Deployment {
  admin_token?: string;
  secret_key?: string;
  url?: string;
}

export const recordPath = (home: string): string => join(home, "deployments.json");

/** By Cloudflare account. */
export const deployments = (home: string): Record<string, Deployment> =>
  existsSync(recordPath(home)) ? JSON.parse(readFileSync(recordPath(home), "utf8")) : {};

export function remember(home: string, account: string, changes: Deployment): void {
  const all = deployments(home);
  const draft = `${recordPath(home)}.draft`;
  const text = JSON.stringify({ ...all, [account]: { ...all[account], ...changes } }, null, 2);
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, recordPath(home));
}

export const deployedToken = (home: string, url: string): string | undefined =>
  Object.values(deployments(home)).find((deployment) => deployment.url === url)?.admin_token;

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What this machine remembers of a deployment. The key that encrypts tenants' secrets is only on Cloudflare. */
interface Deployment {
  admin_token: string;
  url?: string;
}

const pathIn = (home: string): string => join(home, "deployments.json");

/** By Cloudflare account. */
export const deployments = (home: string): Record<string, Deployment> =>
  existsSync(pathIn(home)) ? JSON.parse(readFileSync(pathIn(home), "utf8")) : {};

export function remember(home: string, account: string, deployment: Deployment): void {
  writeFileSync(pathIn(home), JSON.stringify({ ...deployments(home), [account]: deployment }), { mode: 0o600 });
}

export const deployedToken = (home: string, url: string): string | undefined =>
  Object.values(deployments(home)).find((deployment) => deployment.url === url)?.admin_token;

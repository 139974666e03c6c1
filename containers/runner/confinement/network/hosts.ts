import { join } from "node:path";
import { endpointOf } from "#core/runner/registries.ts";
import { HOME_DIR } from "../../context.ts";
import { makeScratch } from "../../jobs/store.ts";
import { makeFolder } from "../../workspace/files.ts";
import { confinement } from "../canary.ts";
import { findProgram } from "../toolchains.ts";
import { confineBridged } from "./bridged.ts";
import type { Route } from "./proxy.ts";
import { packageSettings } from "./settings.ts";

/**
 * Settings name neither a manager's built-in registry nor the host that a registry sends downloads to. So each
 * manager fetches one small, well-known package, with no code of it run, and the hosts that it visits are noted.
 */
const PROBES = [
  "npm pack ms",
  "npm init -y && npm exec --yes -- yarn@1.22.22 add --ignore-scripts ms",
  "python3 -m pip download --no-deps --only-binary=:all: --retries=0 six",
  "uv pip install --no-deps --no-build --target=target six",
  "cargo new --vcs none probe && cd probe && cargo add itoa && cargo fetch",
];
const PROBE_ENVIRONMENT = {
  npm_config_ignore_scripts: "true",
  npm_config_update_notifier: "false",
  npm_config_fetch_retries: "0",
  CARGO_NET_RETRY: "0",
};
const PROBE_DEADLINE_MS = 60_000;
const RETRY_AFTER_MS = 60_000;

const endpointsIn = (text: string): string[] =>
  (text.match(/https?:\/\/[^\s,|"']+/g) ?? []).flatMap((url) => URL.parse(url) ?? []).map(endpointOf);

/** Go's module proxies send large downloads on to a storage host that nothing names beforehand. */
export const redirectingHosts = async (): Promise<string[]> => endpointsIn((await packageSettings()).env.GOPROXY ?? "");

async function configuredHosts(): Promise<string[]> {
  const { env, cargoConfig } = await packageSettings();
  const checksums = env.GOSUMDB && env.GOSUMDB !== "off" ? `https://${env.GOSUMDB.split(/[+ ]/)[0]}` : "";
  return endpointsIn([...Object.values(env), cargoConfig, checksums].join(" "));
}

const seen = new Set<string>();
const watchers = new Set<() => void>();
const probes = new Map<string, { done: Promise<void>; retryAt: number; failure?: string }>();

/** Whether this machine's own package managers use `endpoint`. Nothing in a repository has a say in it. */
export async function isPackageHost(endpoint: string, home: string): Promise<boolean> {
  if (seen.has(endpoint) || (await configuredHosts()).includes(endpoint)) return true;
  const found = Promise.withResolvers<void>();
  const watcher = (): unknown => seen.has(endpoint) && found.resolve();
  watchers.add(watcher);
  await Promise.race([found.promise, probeAll(home)]).finally(() => watchers.delete(watcher));
  return seen.has(endpoint);
}

export async function allPackageHosts(home: string): Promise<{ endpoints: string[]; failures: string[] }> {
  await probeAll(home);
  const failures = [...probes.values()].flatMap(({ failure }) => failure ?? []);
  return { endpoints: [...new Set([...(await configuredHosts()), ...seen])], failures };
}

function probeAll(home: string): Promise<unknown> {
  for (const script of PROBES) {
    if ((probes.get(script)?.retryAt ?? 0) > Date.now() || !findProgram(script.split(" ")[0] ?? "")) continue;
    const done = probe(script, home).catch((error: Error) => {
      probes.set(script, { done: Promise.resolve(), retryAt: Date.now() + RETRY_AFTER_MS, failure: error.message });
    });
    probes.set(script, { done, retryAt: Number.POSITIVE_INFINITY });
  }
  return Promise.all([...probes.values()].map(({ done }) => done));
}

async function probe(script: string, home: string): Promise<void> {
  await using scratch = makeScratch(home);
  const mounts = Object.entries({ home: HOME_DIR, tmp: "/tmp" }).map(([name, at]) => {
    return { at, source: makeFolder(join(scratch.path, name)), writable: true };
  });
  const route = async (url: URL): Promise<Route> => {
    seen.add(endpointOf(url));
    for (const watcher of watchers) watcher();
    return { mayBePrivate: true };
  };
  const command = { script, cwd: "/tmp", env: PROBE_ENVIRONMENT, deadlineMs: PROBE_DEADLINE_MS };
  const place = { engine: await confinement(home), mounts, scratch: scratch.path, home };
  const { exitCode, output } = await confineBridged(command, place, { route });
  if (exitCode !== 0) throw new Error(output);
}

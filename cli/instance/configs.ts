import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { entryOf, listed, type Worker } from "./build.ts";

export type Variables = Record<string, string | undefined>;

/** A Worker's own config, pointed at its bundle. */
export function prebuiltConfig(
  worker: Worker,
  buildDir: string,
  consoleDir: string | undefined,
): Record<string, unknown> {
  const assets = worker.config.assets && consoleDir && { ...worker.config.assets, directory: consoleDir };
  return {
    ...worker.config,
    main: entryOf(buildDir, worker, "lazy"),
    no_bundle: true,
    rules: [{ type: "ESModule", globs: ["bundle.js"] }],
    assets,
    containers: undefined,
  };
}

/** Only the Workers that hold tenants' records can decrypt their secrets. */
export const holdsRecords = (worker: Worker): boolean =>
  listed(worker, "d1_databases").some(({ binding }) => binding === "RECORDS");

/** Which Worker is told what. */
export function variablesOf(
  worker: Worker,
  all: { secretKey: string; gateway: Variables; sandbox: Variables },
): Variables {
  return {
    ...(holdsRecords(worker) && { AGENTIKAS_SECRET_KEY: all.secretKey }),
    ...(worker.name === "gateway" && all.gateway),
    ...(worker.name === "sandbox" && all.sandbox),
  };
}

/** Writes a config for `wrangler dev`. Variables go beside it, where wrangler treats them as secrets and does not print them. */
export function writeLocalConfig(
  runDir: string,
  name: string,
  config: Record<string, unknown>,
  variables: Variables,
): string {
  const folder = join(runDir, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lines = Object.entries(variables).flatMap(([key, value]) =>
    value ? [`${key}=${value.includes("'") ? `\`${value}\`` : `'${value}'`}\n`] : [],
  );
  writeFileSync(join(folder, ".dev.vars"), lines.join(""), { mode: 0o600 });
  // The launcher stands in for the cron trigger.
  writeFileSync(join(folder, "wrangler.json"), JSON.stringify({ ...config, triggers: undefined }));
  return join(folder, "wrangler.json");
}

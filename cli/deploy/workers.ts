import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { entryOf, listed, type Worker } from "../instance/build.ts";
import { prebuiltConfig } from "../instance/configs.ts";
import type { Wrangler } from "./wrangler.ts";

export interface Build {
  workersDir: string;
  consoleDir: string;
}

/** Groups the Workers so that each comes after all that it calls. */
export function calleesFirst(workers: Worker[]): Worker[][] {
  if (!workers.length) return [];
  const waiting = new Set(workers.map(({ config }) => config.name));
  const ready = workers.filter((worker) => !listed(worker, "services").some(({ service }) => waiting.has(service)));
  if (!ready.length) throw new AgentikasError("deploy-failed", `These Workers call each other: ${[...waiting]}.`);
  return [ready, ...calleesFirst(workers.filter((worker) => !ready.includes(worker)))];
}

/** Writes a Worker's own config into `folder`, with its paths made absolute and its databases' ids filled in. */
export function writeConfig(folder: string, worker: Worker, build: Build, databaseIds: Map<string, string>): string {
  const absolute = (path: string | undefined): string | undefined => path && resolve(worker.configDir, path);
  const containers = listed(worker, "containers").map((container) => ({
    ...container,
    image: absolute(container.image),
    image_build_context: absolute(container.image_build_context),
  }));
  const config = {
    ...prebuiltConfig(worker, build.workersDir, build.consoleDir),
    // Cloudflare then checks at upload that the Worker can start.
    main: entryOf(build.workersDir, worker, "eager"),
    ...(containers.length && { containers }),
    observability: { enabled: true },
    d1_databases: listed(worker, "d1_databases").map((database) => ({
      ...database,
      database_id: databaseIds.get(database.database_name ?? "") ?? database.database_id,
      migrations_dir: absolute(database.migrations_dir),
    })),
  };
  mkdirSync(join(folder, worker.name), { recursive: true });
  const path = join(folder, worker.name, "wrangler.json");
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Code and secrets go up together, so no version runs without its secrets. Gives the Worker's address, if it has one. */
export async function upload(
  wrangler: Wrangler,
  config: string,
  secrets: Record<string, string | undefined>,
  flags: string[],
): Promise<string | undefined> {
  const [secretsFile, outputFile] = [`${config}.secrets.json`, `${config}.output`];
  writeFileSync(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
  writeFileSync(outputFile, "");
  const withSecrets = Object.values(secrets).some(Boolean) ? ["--secrets-file", secretsFile] : [];
  await wrangler(["deploy", "--config", config, ...withSecrets, ...flags], { WRANGLER_OUTPUT_FILE_PATH: outputFile });
  const entries: { targets?: string[] }[] = readFileSync(outputFile, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return entries.flatMap(({ targets = [] }) => targets).find((target) => target.startsWith("https://"));
}

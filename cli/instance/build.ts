import { existsSync, globSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { shortHash } from "#core/hash.ts";
import { ROOT } from "../paths.ts";

export interface Worker {
  /** Its folder under `workers/`. */
  name: string;
  /** Its `wrangler.toml`, and the folder that paths in it are relative to. */
  config: Record<string, unknown>;
  configDir: string;
  entry: string;
}

/** One of the lists of tables in a Worker's config. */
export const listed = (
  { config }: Worker,
  list: "services" | "containers" | "d1_databases" | "r2_buckets",
): Record<string, string | undefined>[] => (config[list] ?? []) as Record<string, string>[];

/** The gateway comes first. */
export function listWorkers(): Worker[] {
  return ["wrangler.toml", ...globSync("workers/*/wrangler.toml", { cwd: ROOT }).sort()].map((path) => {
    const configDir = join(ROOT, dirname(path));
    const config = parse(readFileSync(join(ROOT, path), "utf8"));
    const entry = join(configDir, String(config.main));
    return { name: basename(dirname(entry)), config, configDir, entry };
  });
}

/** Runs `make` unless `outDir` was made from these sources as they are now. */
export async function unlessFresh(outDir: string, sources: string[], make: () => Promise<unknown>): Promise<void> {
  const stamp = shortHash([
    ROOT,
    ...globSync([...sources, "package.json"], { cwd: ROOT })
      .sort()
      .map((path) => {
        const { mtimeMs, ctimeMs, size } = statSync(join(ROOT, path));
        return [path, mtimeMs, ctimeMs, size];
      }),
  ]);
  const stampFile = `${outDir}.stamp`;
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  mkdirSync(outDir, { recursive: true });
  await make();
  writeFileSync(stampFile, stamp);
}

export const entryOf = (outDir: string, { name }: Worker, start: "eager" | "lazy"): string =>
  join(outDir, name, `${start}.js`);

/**
 * wrangler parses a Worker's entry at every start, so that is one line, with the bundle beside it. The lazy one has
 * a Worker that only answers requests start at its first, as it would on Cloudflare.
 */
function writeEntries(folder: string, exports: string[]): void {
  const eager = `export { ${exports} } from "./bundle.js";`;
  const lazy = 'export default { fetch: async (...call) => (await import("./bundle.js")).default.fetch(...call) };';
  writeFileSync(join(folder, "eager.js"), eager);
  writeFileSync(join(folder, "lazy.js"), exports.length === 1 ? lazy : eager);
}

/**
 * Bundles the Workers once per change. Left to wrangler, each start would bundle them again and keep a watching
 * bundler per Worker, which is most of its start-up time and memory.
 */
export function buildWorkers(outDir: string, workers: Worker[]): Promise<void> {
  return unlessFresh(
    outDir,
    ["{core,workers,durable-objects,migrations}/**/*.{ts,sql}", "sample/recording.json", "cli/instance/build.ts"],
    async () => {
      const esbuild = await import("esbuild");
      const { metafile } = await esbuild.build({
        entryPoints: workers.map(({ name, entry }) => ({ in: entry, out: `${name}/bundle` })),
        metafile: true,
        outdir: outDir,
        absWorkingDir: ROOT,
        bundle: true,
        minifyWhitespace: true,
        minifySyntax: true,
        legalComments: "none",
        format: "esm",
        target: "es2024",
        platform: "node",
        conditions: ["workerd", "worker", "browser", "module"],
        mainFields: ["module", "main"],
        external: ["cloudflare:*"],
        loader: { ".sql": "text" },
        // Bundled CommonJS asks for Node's built-in modules by `require`.
        banner: {
          js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire("/");',
        },
        logLevel: "error",
      });
      await esbuild.stop();
      for (const [path, { exports }] of Object.entries(metafile.outputs))
        writeEntries(resolve(ROOT, dirname(path)), exports);
    },
  );
}

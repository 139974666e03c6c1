import { execFile } from "node:child_process";
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { promisify } from "node:util";
import { failureOf } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import type { Api } from "../api.ts";
import { packageFile, ROOT } from "../paths.ts";

const PACKED = join(ROOT, "dist", "console");
/** All that ends up in the build. Of the rest of `core/`, the console takes only types. */
const SOURCES = ["web/**/*.*", "core/text.ts"];
const KEEP_MS = 30 * 86_400_000;

/** In a process of its own, so that the launcher does not keep the bundler's memory. */
async function vite(outDir: string): Promise<void> {
  // Each build has a folder of its own, so instances that start together need not take turns.
  const options = [
    "--bypass-lock",
    "--outDir",
    outDir,
    "--emptyOutDir",
    "--logLevel",
    "error",
    "--configLoader",
    "runner",
  ];
  await promisify(execFile)(process.execPath, [packageFile("vite", "bin/vite.js"), "build", ...options], {
    cwd: join(ROOT, "web"),
    // Under a test runner, React would otherwise be its development build.
    env: { ...process.env, NODE_ENV: "production" },
  });
}

/** Builds the console that a package ships, which then needs none of its libraries. */
export const packConsole = (): Promise<void> => vite(PACKED);

function sourceHash(): string {
  const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");
  const { dependencies, devDependencies } = JSON.parse(read("package.json"));
  const files = globSync(SOURCES, { cwd: ROOT }).sort();
  return shortHash([dependencies, devDependencies, files.map((path) => [path, read(path)])]);
}

/** A build appears whole or not at all, so instances that start together can share the cache. */
async function buildInto(outDir: string): Promise<void> {
  const cache = dirname(outDir);
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(`${outDir}.draft-`);
  try {
    await vite(join(draft, "out"));
    renameSync(join(draft, "out"), outDir);
  } catch (error) {
    if (!existsSync(outDir)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  for (const old of globSync("*", { cwd: cache }).map((name) => join(cache, name)))
    if (Date.now() - (statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEEP_MS)
      rmSync(old, { recursive: true, force: true });
}

/** Gives the folder that the gateway serves as its assets. Tasks need no console, so a failed build stops nothing. */
export async function buildConsole(buildDir: string): Promise<string | undefined> {
  const installed = ROOT.split(sep).includes("node_modules");
  if (installed && existsSync(PACKED)) return PACKED;
  try {
    const cache = installed ? join(buildDir, "console") : join(ROOT, "node_modules", ".cache", "agentikas-console");
    const outDir = join(cache, sourceHash());
    if (!existsSync(outDir)) await buildInto(outDir);
    return outDir;
  } catch (error) {
    console.error(`The console could not be built, so only the API is served. ${failureOf(error).message}`);
    return undefined;
  }
}

export async function signInLink(api: Api, tenant: string): Promise<string> {
  const { path } = await api.call<{ path: string }>("POST", `/admin/tenants/${tenant}/sign-in-links`);
  return api.url + path;
}

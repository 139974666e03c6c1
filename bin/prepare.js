// Runs on whichever Node the person has, before anything is installed, so it is plain JavaScript with no imports from npm.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** In a checkout, installs the dependencies unless they match the lockfile. An installed package has them already. */
export function installDependencies() {
  const lockfile = join(root, "package-lock.json");
  if (root.includes(`${sep}node_modules${sep}`) || !existsSync(lockfile)) return;
  const stamp = join(root, "node_modules", ".agentikas-installed");
  const wanted = createHash("sha256").update(readFileSync(lockfile)).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error("Installing dependencies...");
  const verb = existsSync(join(root, "node_modules")) ? ["install", "--no-save"] : ["ci"];
  const flags = ["--include=dev", "--ignore-scripts", "--prefer-offline", "--loglevel=error"];
  const { status } = spawnSync("npm", [...verb, ...flags], {
    cwd: root,
    stdio: ["ignore", 2, 2],
    shell: process.platform === "win32",
  });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, wanted);
}

/** @returns {string} Node 24: this one, or the one that is among the dependencies. */
export function modernNode() {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  const { optionalDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const folders = createRequire(import.meta.url).resolve.paths("node") ?? [];
  const binary = folders
    .flatMap((folder) =>
      Object.keys(optionalDependencies).map((name) =>
        join(folder, name, "bin", process.platform === "win32" ? "node.exe" : "node"),
      ),
    )
    .find(existsSync);
  if (binary) return binary;
  console.error("Agentikas has no Node 24 for this platform among its dependencies. Install Node 24 and run it again.");
  process.exit(1);
}

/**
 * Runs one of the project's TypeScript files on Node 24, and ends as it ends.
 * @param {string} file
 */
export function handOver(file) {
  const loader = new URL("strip-types.js", import.meta.url).href;
  const flags = ["--disable-warning=ExperimentalWarning", "--import", loader];
  const child = spawn(modernNode(), [...flags, join(root, file), ...process.argv.slice(2)], { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGTERM"));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}

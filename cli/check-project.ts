// `npm test`: lint, types and every test. Further arguments go to vitest, and then only it runs.
import { spawnSync } from "node:child_process";
import { ensureConfinement } from "../containers/runner/confinement/setup.ts";
import { packageFile, ROOT } from "./paths.ts";
import { confirm } from "./terminal.ts";

const filters = process.argv.slice(3);
const STATIC_CHECKS = [
  [packageFile("@biomejs/biome", "bin/biome"), "check", "--error-on-warnings", "."],
  ...["tsconfig.json", "tsconfig.node.json", "web/tsconfig.json"].map((config) => [
    packageFile("typescript", "bin/tsc"),
    "-p",
    config,
  ]),
];

await ensureConfinement({ ask: confirm });
for (const command of [
  ...(filters.length ? [] : STATIC_CHECKS),
  [packageFile("vitest", "vitest.mjs"), "run", ...filters],
]) {
  const { status } = spawnSync(process.execPath, command, { cwd: ROOT, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
process.exit(0);

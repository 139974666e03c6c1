import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The package's folder. Nothing is written there. */
export const ROOT = dirname(import.meta.dirname);

/** Where a dependency is, wherever npm has hoisted it. */
export const packageFile = (name: string, path: string): string =>
  join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), path);

import { globSync, statSync } from "node:fs";
import { findProgram } from "../confinement/toolchains.ts";

/** Debian keeps the Postgres server's programs off the PATH. */
export const POSTGRES_BINS = "/usr/lib/postgresql/*/bin";

export const isInstalled = (tool: string): boolean =>
  findProgram(tool) !== undefined || globSync(`${POSTGRES_BINS}/${tool}`).length > 0;

/** Changes when one of the tools is upgraded, which outdates what was built or measured with it. */
export const toolStamp = (tools: string[]): string =>
  tools
    .flatMap((tool) => findProgram(tool) ?? [])
    .map((path) => `${path}@${statSync(path).mtimeMs}`)
    .join();

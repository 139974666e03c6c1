import { readFileSync } from "node:fs";
import { HOME_DIR, type Workspace } from "../context.ts";

/** Outside the tree, so that no linter, test glob or snapshot meets our files and reports. */
export const PROBES_DIR = `${HOME_DIR}/.agentikas`;

const loaded = new Map<string, Buffer>();

/** Copies files of `probes/`, the small programs that run inside confinement, into a workspace. */
export async function placeProbes(workspace: Workspace, names: string[]): Promise<void> {
  for (const name of names) {
    const content = loaded.get(name) ?? readFileSync(new URL(`probes/${name}`, import.meta.url));
    loaded.set(name, content);
    await workspace.write(`${PROBES_DIR}/${name}`, content);
  }
}

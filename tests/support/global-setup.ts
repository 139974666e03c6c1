import { execFileSync } from "node:child_process";
import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./git.ts";
import { startInstance } from "./instance.ts";

/** One real instance for all whole-system tests, which keep apart by tenant. */
export default async function setup(project) {
  const root = scratch();
  chmodSync(root, 0o755);
  process.env.AGENTIKAS_TEST_SCRATCH = root;
  const skills = scratch();
  cpSync(join(import.meta.dirname, "../../skills"), skills, { recursive: true });
  const { url, home, stop } = await startInstance({ AGENTIKAS_SKILLS: skills });
  project.provide("instance", { url, home, skills });
  return async () => {
    await stop();
    if (process.env.KEEP) return console.log(`Kept ${home}`);
    // Overlays and Go's module cache leave folders that their owner cannot enter or write.
    execFileSync("sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', root]);
  };
}

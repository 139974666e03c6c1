import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { scratch } from "./git.ts";

export const ADMIN_TOKEN = "admin-token-of-the-tests";
export const BIN = join(import.meta.dirname, "../../bin/agentikas.js");

/** The environment with no model settings of the person who runs the tests. */
export const cleanEnv = (settings = {}) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(ANTHROPIC_|LOCAL_LLM_|AGENTIKAS_|PORT$)|_MODE$/.test(name)),
  ),
  ...settings,
});

/** Runs `agentikas start` as a person would. Most tests share one instance through `system.ts` instead. */
export async function startInstance(settings = {}) {
  const env = cleanEnv({ PORT: "0", AGENTIKAS_HOME: scratch(), AGENTIKAS_ADMIN_TOKEN: ADMIN_TOKEN, ...settings });
  const child = spawn(process.execPath, [BIN, "start"], { env, cwd: scratch(), stdio: ["ignore", "pipe", "inherit"] });
  const instance = { url: "", output: "", home: env.AGENTIKAS_HOME, child, stop };
  const exited = once(child, "exit");
  async function stop() {
    child.kill("SIGTERM");
    await exited;
  }
  await new Promise((resolve, reject) => {
    exited.then(([code]) => reject(new Error(`agentikas start ended with ${code}`)));
    child.stdout.on("data", (chunk) => {
      instance.output += chunk;
      instance.url = /running at (\S+)/.exec(instance.output)?.[1];
      if (instance.url) resolve();
    });
  });
  return instance;
}

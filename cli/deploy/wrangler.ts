import { execFile } from "node:child_process";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { AgentikasError } from "#core/errors.ts";
import { inheritedEnv, QUIET_WRANGLER, WRANGLER } from "../instance/children.ts";
import { plain } from "../terminal.ts";

export type Wrangler = (args: string[], env?: Record<string, string>) => Promise<string>;

const AT_ONCE = 4;

/** Runs wrangler's commands in `folder`, and gives what they print. It is never left to ask a question. */
export function wranglerIn(folder: string, variables: Record<string, string> = {}): Wrangler {
  const limit = pLimit(AT_ONCE);
  const base = { ...inheritedEnv(), ...QUIET_WRANGLER, WRANGLER_WRITE_LOGS: "false", NO_COLOR: "1", ...variables };
  return (args, env) =>
    limit(async () => {
      const options = { cwd: folder, env: { ...base, ...env }, maxBuffer: 1 << 28 };
      const run = promisify(execFile)(process.execPath, [...WRANGLER, ...args], options);
      run.child.stdin?.end();
      const { stdout } = await run.catch(({ stdout, stderr }: { stdout: string; stderr: string }) => {
        const said = plain(`${stdout}\n${stderr}`).trim().slice(-3000);
        throw new AgentikasError("deploy-failed", `\`wrangler ${args.join(" ")}\` failed:\n${said}`);
      });
      return stdout;
    });
}

/** Gives `fallback` for the one failure that `pattern` names. */
export const unless =
  <Value>(pattern: RegExp, fallback: Value) =>
  (error: Error): Value => {
    if (pattern.test(error.message)) return fallback;
    throw error;
  };

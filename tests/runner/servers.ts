import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, expect } from "vitest";
import { AgentikasError } from "#core/errors.ts";
import type { Access, Scope } from "#core/runner/job.ts";
import type { Operation, OutputOf, RequestOf } from "#core/runner/operations.ts";
import { temporaryFolder } from "./support.ts";

const stops: (() => unknown)[] = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

export interface Caller {
  scope: Scope;
  access: Partial<Access>;
}

export function clientOf(url: string, token: string) {
  const post = (path: string, body: unknown): Promise<Response> =>
    fetch(url + path, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  const call = async (path: string, body: unknown) => JSON.parse(await (await post(path, body)).text());
  const job = async <Name extends Operation>(caller: Caller, operation: Name, input: RequestOf<Name>) => {
    const status = await call("/jobs", { ...caller, id: crypto.randomUUID(), operation, input, wait_ms: 110_000 });
    if (status.status === "failed") throw AgentikasError.from(status.failure);
    return status.output as OutputOf<Name>;
  };
  const health = async () =>
    JSON.parse(await (await fetch(`${url}/health`, { headers: { authorization: `Bearer ${token}` } })).text());
  return { url, token, post, call, job, health };
}

export const MAIN = join(import.meta.dirname, "../../containers/runner/main.ts");

/** The runner as the launcher starts it. */
export async function startRunner(
  env: Record<string, string> = {},
  {
    program = MAIN,
    terminal = false,
    ...user
  }: { program?: string; terminal?: boolean; uid?: number; gid?: number } = {},
) {
  const home = env.RUNNER_HOME ?? temporaryFolder();
  const inTerminal = ["script", "--quiet", "--command", `exec '${process.execPath}' '${program}'`, "/dev/null"];
  const [command = "", ...args] = terminal ? inTerminal : [process.execPath, program];
  const child = spawn(command, args, {
    env: { ...process.env, RUNNER_HOME: home, RUNNER_TOKEN: "runner-token", RUNNER_PORT: "0", ...env },
    stdio: ["pipe", "pipe", "inherit"],
    ...user,
  });
  const exited = once(child, "exit");
  stops.push(() => child.kill() && exited);
  const failed = exited.then(() => Promise.reject(new Error("The runner ended before it was ready.")));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  return { ...clientOf(`http://127.0.0.1:${JSON.parse(line).port}`, "runner-token"), child, exited, home };
}

/** What `expect(...).rejects.toMatchObject` wants for a failure. */
export const failure = (code: string, message = /./, retry = false) => ({
  failure: { code, retry },
  message: expect.stringMatching(message),
});

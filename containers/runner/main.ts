import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { serve } from "@hono/node-server";
import { failureOf } from "#core/errors.ts";
import { confinement } from "./confinement/canary.ts";
import { OUTBOUND } from "./container/image.ts";
import { warmHandlers } from "./handlers.ts";
import { createRunner } from "./server.ts";

const WIND_DOWN_MS = 5000;
const SWEEP_EVERY_MS = 30 * 60_000;

const { RUNNER_HOME: home, RUNNER_TOKEN: token, RUNNER_PORT: port = "0", RUNNER_HOST: host } = process.env;
if (!home || !token) {
  console.error("Set RUNNER_HOME to a folder for the runner's caches, and RUNNER_TOKEN to a secret.");
  process.exit(2);
}

// Confined code runs as another user when this is root, and must be able to read what is laid out for it.
process.umask(0o022);
// One job's signal is watched by every command that it runs side by side.
setMaxListeners(0);

const report = (error: unknown): void => console.error(`runner: ${failureOf(error).message}`);
const runner = createRunner({ home, token });
// Questions about the code need no confinement, so they are served even if this fails.
const canary = confinement(runner.home).catch(report);

// A caller that reuses a connection just as it is being closed would see a lost runner.
const serverOptions = { keepAliveTimeout: 0 };

serve(
  { fetch: runner.app.fetch, hostname: host ?? "127.0.0.1", port: Number(port), serverOptions },
  async (address) => {
    await canary;
    console.log(JSON.stringify({ port: address.port }));
    await warmHandlers();
    const sweep = (): Promise<unknown> => runner.sweep().catch(report);
    setInterval(sweep, SWEEP_EVERY_MS);
    await sweep();
  },
).on("error", (error) => {
  report(error);
  process.exit(1);
});

async function stop(): Promise<void> {
  await Promise.race([runner.stop(), setTimeout(WIND_DOWN_MS)]);
  process.exit(0);
}

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, stop);
// One job's stray promise must not end every tenant's jobs.
process.on("unhandledRejection", report);
// The launcher holds the other end, so this notices even its `kill -9`. An instance has no launcher.
if (!OUTBOUND) process.stdin.on("end", stop).resume();

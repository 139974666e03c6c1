// Stands where the runner would, with its variables and its first line, and passes everything to one in Docker.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { failureOf } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import { Job } from "#core/runner/job.ts";
import { docker, imageName } from "../docker-runner.ts";
import { LocalRepositories } from "./local-repositories.ts";

const { RUNNER_HOME: home = "", RUNNER_TOKEN: token = "", RUNNER_PORT: port = "0" } = process.env;
const CACHES = "/var/cache/agentikas";
// By name only, so that no value shows in the list of processes.
const PASSED_ON = /^(RUNNER_(TOKEN|CACHE_MB|MEMORY_MB|COMMANDS)|npm_config_registry|PIP_INDEX_URL|GOPROXY)$/i;

const name = `agentikas-${randomUUID().slice(0, 8)}`;
const container = spawn(
  "docker",
  [
    ...["run", "--rm", "--interactive", "--name", name, "--user=agent", "--cap-drop=ALL", "--publish=127.0.0.1::8080"],
    // Docker's default profiles forbid the namespaces with which bubblewrap confines repository code in there.
    ...["seccomp", "apparmor", "systempaths"].map((profile) => `--security-opt=${profile}=unconfined`),
    ...[`--volume=agentikas-${shortHash(home)}:${CACHES}`, `--env=RUNNER_HOME=${CACHES}`],
    ...Object.keys(process.env).flatMap((variable) => (PASSED_ON.test(variable) ? [`--env=${variable}`] : [])),
    imageName(),
  ],
  { stdio: ["pipe", "pipe", "inherit"] },
);
container.on("exit", (code) => process.exit(code ?? 1));

// The runner in there ends when its standard input does.
const stop = (): unknown => container.stdin.end();
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, stop);
process.stdin.on("end", stop).resume();

await once(createInterface(container.stdout), "line");
const runner = { url: `http://${(await docker("port", name, "8080/tcp")).split("\n")[0]}`, token };
const repositories = new LocalRepositories(runner);

const app = new Hono()
  .use(bearerAuth({ token }))
  .post("/jobs", async (c, next) => {
    const job = Job.safeParse(await c.req.json().catch(() => undefined)).data;
    if (!job || !repositories.serves(job)) return next();
    return c.json(await repositories.submit(job).catch((error) => ({ status: "failed", failure: failureOf(error) })));
  })
  .all("*", async (c) => {
    const { path, method } = c.req;
    if (path === "/forget") repositories.forget();
    const body = method === "POST" ? await c.req.text() : undefined;
    return fetch(runner.url + path, { method, body, headers: { authorization: `Bearer ${token}` } });
  });

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(port) }, (address) => {
  console.log(JSON.stringify({ port: address.port }));
});

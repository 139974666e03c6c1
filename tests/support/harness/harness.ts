// Every real Worker and the real runner, started so that a test can see and disturb what `agentikas start` hides.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTestHarness } from "wrangler";
import { buildWorkers, listed, listWorkers } from "../../../cli/instance/build.ts";
import { claimPort, QUIET_WRANGLER, spawnRunner, stopChild } from "../../../cli/instance/children.ts";
import { prebuiltConfig, variablesOf, writeLocalConfig } from "../../../cli/instance/configs.ts";
import { ROOT } from "../../../cli/paths.ts";
import { readSkills } from "../../../cli/skills.ts";
import { removeAll } from "../../../containers/runner/workspace/files.ts";
import { scratch } from "../git.ts";
import { ADMIN_TOKEN } from "../instance.ts";
import { request } from "../tenant.ts";

const here = (name) => join(import.meta.dirname, name);

function withMeter(worker, home) {
  if (worker.name === "gateway") return { ...worker, entry: here("gateway.ts") };
  if (!listed(worker, "d1_databases").some(({ binding }) => binding === "INDEX")) return worker;
  const services = listed(worker, "services").map(({ binding }) => binding);
  const entry = join(home, `${worker.name}.js`);
  writeFileSync(
    entry,
    `import agent from ${JSON.stringify(worker.entry)};
     import { metered } from ${JSON.stringify(here("meter.ts"))};
     export default { fetch: (request, env, ctx) => agent.fetch(request, metered(env, ${JSON.stringify(services)}).env, ctx) };`,
  );
  return { ...worker, entry };
}

/** It is empty until `install()`. With `faultsUrl`, that server is asked what to do to each step. */
export async function startHarness({ faultsUrl } = {}) {
  Object.assign(process.env, QUIET_WRANGLER);
  const home = scratch();
  const port = await claimPort(0);
  const startRunner = () => spawnRunner(join(ROOT, "containers/runner/main.ts"), home, port, "runner-token", () => {});
  let runner = startRunner();
  const workers = listWorkers().map((worker) => withMeter(worker, home));
  await buildWorkers(join(home, "build"), workers);
  const variables = {
    secretKey: "secret-key-of-the-tests",
    gateway: { AGENTIKAS_ADMIN_TOKEN: ADMIN_TOKEN, FAULTS_URL: faultsUrl },
    sandbox: { RUNNER_URL: `http://127.0.0.1:${port}`, RUNNER_TOKEN: "runner-token" },
  };
  const configPathOf = (worker) =>
    writeLocalConfig(home, worker.name, prebuiltConfig(worker, join(home, "build")), variablesOf(worker, variables));
  const server = createTestHarness({ workers: workers.map((worker) => ({ configPath: configPathOf(worker) })) });
  const url = (await server.listen()).url.origin;
  await runner.ready;
  const gateway = server.getWorker();

  async function admin(method, path, body) {
    const { status, text, json } = await request(url, method, path, { body });
    if (status !== 200) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    return json;
  }
  return {
    ...{ url, home, admin, env: await gateway.getEnv() },
    install: () => admin("POST", "/admin/install", { skills: readSkills(join(ROOT, "skills")) }),
    logs: () => server.getLogs().map(({ message }) => message),
    async killRunner() {
      runner.process.kill("SIGKILL");
      await once(runner.process, "exit");
      runner = startRunner();
      await runner.ready;
    },
    async stop() {
      await Promise.all([server.close(), stopChild(runner.process)]);
      await removeAll(home);
    },
  };
}

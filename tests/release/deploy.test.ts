import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildAll } from "../../cli/deploy/deploy.ts";
import { provision } from "../../cli/deploy/provision.ts";
import { listWorkers } from "../../cli/instance/build.ts";
import { holdsRecords } from "../../cli/instance/configs.ts";
import { ACCOUNT, startCloudflare } from "../support/cloudflare.ts";
import { scratch } from "../support/git.ts";
import { serve } from "../support/http.ts";
import { BIN, cleanEnv } from "../support/instance.ts";

test("a first deployment makes everything, and one from a second machine replaces no secret key", async () => {
  const cloudflare = await startCloudflare();
  for (const [name, value] of Object.entries(cloudflare.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const home = scratch();
  const settings = { home, given: {}, models: { ANTHROPIC_API_KEY: "model-key" } };
  // Stops short of the gateway's address, which only Cloudflare would serve.
  const first = await provision(settings, { folder: scratch(), build: await buildAll(home), keepImage: true });

  expect(first.url).toBe("https://agentikas-gateway.example.workers.dev");
  const { secret_key, admin_token } = JSON.parse(readFileSync(join(home, "deployments.json"), "utf8"))[ACCOUNT];
  const expectInOrder = () => {
    for (const worker of listWorkers()) {
      const { secrets, exposure } = cloudflare.workers.get(worker.config.name);
      expect(secrets.AGENTIKAS_SECRET_KEY).toBe(holdsRecords(worker) ? secret_key : undefined);
      expect(secrets.ANTHROPIC_API_KEY).toBe(worker.name === "gateway" ? "model-key" : undefined);
      expect(exposure).toEqual({ enabled: worker.name === "gateway", previews_enabled: false });
    }
    for (const { name, sqlite } of cloudflare.databases) {
      const files = readdirSync(join(import.meta.dirname, "../../migrations", name.replace("agentikas-", "")));
      expect(
        sqlite
          .prepare("SELECT name FROM d1_migrations")
          .all()
          .map((row) => row.name),
      ).toEqual(files);
    }
    expect([cloudflare.databases.length, cloudflare.buckets.size, cloudflare.outside]).toEqual([2, 1, []]);
  };
  expectInOrder();
  const gateway = cloudflare.workers.get("agentikas-gateway");
  expect(gateway.secrets).toMatchObject({ AGENTIKAS_ADMIN_TOKEN: admin_token, AGENTIKAS_PUBLIC_URL: first.url });
  expect(gateway.crons).toHaveLength(1);

  const installs = [];
  const domain = await serve(async (request, response) => {
    installs.push({ ...(await json(request)), authorization: request.headers.authorization });
    response.writeHead(installs.length === 1 ? 404 : 200, { "content-type": "application/json" }).end("{}");
  });
  const elsewhere = { ...cloudflare.env, AGENTIKAS_HOME: scratch(), AGENTIKAS_PUBLIC_URL: domain.url };
  const deploy = (more) =>
    new Promise((resolve) => {
      const options = { cwd: scratch(), env: cleanEnv({ ...elsewhere, ...more }) };
      execFile(process.execPath, [BIN, "deploy", "--keep-image"], options, (_, stdout, stderr) =>
        resolve(stdout + stderr),
      );
    });
  const uploaded = cloudflare.uploads.length;
  expect(await deploy()).toContain("Set AGENTIKAS_ADMIN_TOKEN");
  expect(cloudflare.uploads).toHaveLength(uploaded);

  const said = await deploy({ AGENTIKAS_ADMIN_TOKEN: admin_token });
  expect(said).toContain(`deployed at ${domain.url}`);
  expect(said).not.toContain(admin_token);
  expect(cloudflare.uploads).toHaveLength(uploaded + listWorkers().length);
  expectInOrder();
  expect(installs[1]).toMatchObject({
    authorization: `Bearer ${admin_token}`,
    skills: { "team.yaml": expect.any(String) },
  });
  expect(readdirSync(elsewhere.AGENTIKAS_HOME).filter((name) => name.startsWith("deploy-"))).toEqual([]);
  expect(cloudflare.unknown).toEqual([]);
});

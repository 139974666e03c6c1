import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { listWorkers } from "../../cli/instance/build.ts";
import { startCloudflare } from "../support/cloudflare.ts";
import { scratch } from "../support/git.ts";
import { BIN, cleanEnv } from "../support/instance.ts";

test("every Worker passes wrangler's dry run, with no account and no network", async () => {
  const cloudflare = await startCloudflare();
  const env = cleanEnv({ ...cloudflare.env, CLOUDFLARE_API_TOKEN: "", AGENTIKAS_HOME: scratch() });
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, "deploy", "--dry-run"], { env, cwd: scratch() });

  expect(stdout.match(/^\S+(?=: ok)/gm).sort()).toEqual(
    listWorkers()
      .map(({ config }) => config.name)
      .sort(),
  );
  expect([cloudflare.outside, cloudflare.uploads]).toEqual([[], []]);
});

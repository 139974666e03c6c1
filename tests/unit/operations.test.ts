import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planSecrets } from "../../cli/deploy/secrets.ts";
import { calleesFirst } from "../../cli/deploy/workers.ts";
import { listed, listWorkers } from "../../cli/instance/build.ts";
import { openLog } from "../../cli/instance/log.ts";
import { notingDeletions, scrub } from "../../cli/instance/scrub.ts";
import { fairSlots } from "../../containers/runner/workspace/fair-slots.ts";
import { decideGrant } from "../../durable-objects/tenant/budget.ts";
import { scratch } from "../support/git.ts";

const KEY = "AGENTIKAS_SECRET_KEY";
const TOKEN = "a-long-enough-token-for-the-internet";

describe("a deployment's secrets", () => {
  const NEW = { secrets: { sandbox: [], gateway: [] }, hasRecords: false, remembered: {}, given: {} };
  const first = planSecrets(NEW);
  const secrets = { sandbox: Object.keys(first.uploads.sandbox), gateway: Object.keys(first.uploads.gateway) };
  const DEPLOYED = { ...NEW, secrets, hasRecords: true };

  test("whichever machines deploy and wherever they are cut off, all Workers get one key and keep it", async () => {
    const run = fc.record({ machine: fc.nat(2), workers: fc.integer({ min: 2, max: 3 }), cutAfter: fc.nat(4) });
    const property = fc.property(fc.array(run, { maxLength: 8 }), (runs) => {
      const [account, machines, keys] = [[{}, {}, {}], [{}, {}, {}], new Set()];
      for (const [index, { machine, workers, cutAfter }] of runs.entries()) {
        const names = ["gateway", "sandbox", "newer"].slice(0, workers);
        const secrets = Object.fromEntries(names.map((name, at) => [name, Object.keys(account[at])]));
        const found = { secrets, hasRecords: index > 0, remembered: machines[machine], given: { admin_token: TOKEN } };
        let plan;
        try {
          plan = planSecrets(found);
        } catch (error) {
          expect([error.failure.code, machine === runs[0].machine]).toEqual(["secret-key-missing", false]);
          continue;
        }
        Object.assign(machines[machine], plan.keep);
        for (const [at, name] of names.slice(0, cutAfter).entries())
          keys.add(Object.assign(account[at], plan.uploads[name])[KEY]);
      }
      expect([...keys]).toEqual(keys.size ? [expect.stringMatching(/^.{43}$/)] : []);
    });
    await fc.assert(property, { seed: 8 });
  });

  test("deploying again uploads none", () => {
    expect(planSecrets({ ...DEPLOYED, remembered: first.keep }).uploads).toEqual({ sandbox: {}, gateway: {} });
  });

  test("a second machine needs the admin token, and the right key only for a new Worker", () => {
    expect(() => planSecrets(DEPLOYED)).toThrow("Set AGENTIKAS_ADMIN_TOKEN");
    const grown = { ...DEPLOYED, secrets: { ...secrets, newer: [] } };
    expect(() => planSecrets({ ...grown, given: { admin_token: TOKEN, secret_key: TOKEN } })).toThrow(`Set ${KEY}`);
    expect(planSecrets({ ...grown, given: first.keep }).uploads.newer[KEY]).toBe(first.keep.secret_key);
  });

  test("a short token is refused", () => {
    expect(() => planSecrets({ ...NEW, given: { admin_token: "admin" } })).toThrow("24 characters");
  });
});

test("Workers are deployed after all that they call, and only the gateway is public", () => {
  const deployed = [];
  for (const group of calleesFirst(listWorkers())) {
    for (const worker of group) {
      expect(deployed).toEqual(expect.arrayContaining(listed(worker, "services").map(({ service }) => service)));
      expect(worker.config).toMatchObject({ workers_dev: worker.name === "gateway", preview_urls: false });
    }
    deployed.push(...group.map(({ config }) => config.name));
  }
  expect(deployed).toHaveLength(listWorkers().length);
});

test("a tenant's backlog on the runner does not hold up another's command", async () => {
  const slots = fairSlots(2);
  const started = [];
  let [running, most] = [0, 0];
  const command = (tenant) =>
    slots(tenant, async () => {
      started.push(tenant);
      most = Math.max(most, ++running);
      await setImmediate();
      running--;
      if (tenant === "failing") throw new Error("It failed.");
    });
  await Promise.allSettled([...Array(20).fill("busy"), "failing", "quiet"].map(command));

  expect(started.slice(0, 5)).toEqual(expect.arrayContaining(["failing", "quiet"]));
  expect([started.length, most]).toEqual([22, 2]);
});

test("no grant takes a task or a month past its cap", async () => {
  const usd = fc.nat(400).map((cents) => cents / 128);
  const pot = fc.record({ spent: usd, reserved: usd });
  const property = fc.property(usd, pot, pot, usd, usd, (wanted, task, month, task_usd, month_usd) => {
    const grant = decideGrant({ uses: "model", usd: wanted }, { task, month }, { task_usd, month_usd });
    const free = Math.min(task_usd - task.spent - task.reserved, month_usd - month.spent - month.reserved);
    expect(grant.usd).toBeLessThanOrEqual(Math.max(free, 0));
    if (wanted <= free) expect(grant).toEqual({ usd: wanted, limit: expect.any(String) });
  });
  await fc.assert(property, { seed: 8, numRuns: 500 });
});

test("the log outlives a restart, and never passes two files of its size", () => {
  const path = join(scratch(), "log");
  for (const line of ["one\n", "two\n", "six\n", "ten\n", "end\n"]) openLog(path, 8)(Buffer.from(line));
  expect([`${path}.1`, path].map((file) => readFileSync(file, "utf8"))).toEqual(["six\nten\n", "end\n"]);
});

test("a deleted tenant's bytes leave the local databases, and other rows stay", async () => {
  const home = scratch();
  mkdirSync(join(home, "state/v3/d1/object"), { recursive: true });
  const path = join(home, "state/v3/d1/object/records.sqlite");
  const database = new DatabaseSync(path);
  database.exec("CREATE TABLE t (text); INSERT INTO t VALUES ('its words'), ('kept'); DELETE FROM t WHERE rowid = 1");
  database.close();
  const held = async (event) => {
    notingDeletions(home, () => {})(Buffer.from(`${JSON.stringify({ event, tenant: "acme" })}\n`));
    await scrub(home);
    return ["its words", "kept"].filter((text) => readFileSync(path).includes(text));
  };
  expect(await held("swept")).toEqual(["its words", "kept"]);
  expect(await held("tenant-deleted")).toEqual(["kept"]);
});

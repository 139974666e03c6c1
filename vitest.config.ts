import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";
import { QUIET_WRANGLER } from "./cli/instance/children.ts";

Object.assign(process.env, QUIET_WRANGLER);

const project = (name: string, settings = {}) => ({
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: 300_000, hookTimeout: 300_000, ...settings },
});

const inWorkerd = cloudflareTest({
  main: "tests/workers/worker.ts",
  miniflare: {
    compatibilityDate: "2026-12-01",
    compatibilityFlags: ["nodejs_compat"],
    modulesRules: [{ type: "Text", include: ["**/*.sql"] }],
    bindings: { AGENTIKAS_SECRET_KEY: "secret-key-of-the-tests" },
    d1Databases: ["RECORDS", "INDEX"],
    r2Buckets: ["ARTIFACTS"],
    durableObjects: {
      TASKS: { className: "TaskObject", useSQLite: true },
      TENANTS: { className: "TenantObject", useSQLite: true },
    },
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("unit"),
      // These install from package registries, which drop a connection now and then.
      project("runner", { retry: 1 }),
      { ...project("workers"), plugins: [inWorkerd] },
      // These share one running instance.
      project("system", { globalSetup: "tests/support/global-setup.ts", maxConcurrency: 3 }),
      // These start, kill or install their own.
      project("standalone"),
      // Packing, installing, deploying and each kind of monorepo take minutes.
      ...(process.env.RELEASE_TESTS ? [project("release", { testTimeout: 1_200_000 })] : []),
    ],
  },
});

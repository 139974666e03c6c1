import { defineConfig } from "vitest/config";

const project = (name: string, settings = {}) => ({
  test: { name, include: [`tests/${name}/**/*.test.ts`], testTimeout: 300_000, hookTimeout: 300_000, ...settings },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("unit"),
      project("runner"),
      // These share one running instance.
      project("system", { globalSetup: "tests/support/global-setup.ts", maxConcurrency: 3 }),
      // These start, kill or install their own.
      project("standalone"),
    ],
  },
});

import { createRequire } from "node:module";
import { defineConfig } from "vite";

const entities = "decode-named-character-reference";

export default defineConfig({
  publicDir: false,
  envDir: false,
  // Its browser build decodes through innerHTML, which the content security policy forbids.
  resolve: { alias: { [entities]: createRequire(import.meta.url).resolve(entities) } },
  build: {
    // The policy allows no data: URLs.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    license: { fileName: "assets/licenses.md" },
    rolldownOptions: { checks: { pluginTimings: false, moduleLevelDirective: false } },
  },
});

// Node runs TypeScript everywhere but under node_modules, which is where an installed Agentikas is.
import { readFileSync } from "node:fs";
import { enableCompileCache, registerHooks, stripTypeScriptTypes } from "node:module";

const root = new URL("..", import.meta.url).href;

enableCompileCache();

if (root.includes("/node_modules/")) {
  registerHooks({
    load: (url, context, next) =>
      url.startsWith(root) && url.endsWith(".ts")
        ? { format: "module", source: stripTypeScriptTypes(readFileSync(new URL(url), "utf8")), shortCircuit: true }
        : next(url, context),
  });
}

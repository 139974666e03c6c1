import { describe, expect, it } from "vitest";
import { openTree } from "../../containers/runner/codebase/tree.ts";
import { graphOf } from "../../containers/runner/graph/graph.ts";
import { testsReaching } from "../../containers/runner/graph/reach.ts";
import { resolverFor } from "../../containers/runner/graph/resolve.ts";
import { type Files, setUp } from "./support.ts";

const json = JSON.stringify;

/** Each case: a repository, and for some of its files exactly what they import. */
const CASES: Record<string, [Files, Record<string, string[]>]> = {
  "CommonJS and self-references": [
    {
      "package.json": json({ name: "queue", main: "queue.js", exports: { ".": "./queue.js", "./x/*": "./lib/*.js" } }),
      "queue.js": 'require("./lib"); require("./data"); require("fs"); // require("./lib/extra")',
      "queue.d.ts": "export {}",
      "data.json": "{}",
      "lib/index.js": "",
      "lib/extra.js": "",
      "test/up.js": 'require("../")',
      "test/self.js": 'import("queue/x/extra"); require("../../outside")',
    },
    {
      "queue.js": ["data.json", "lib/index.js"],
      "test/up.js": ["queue.d.ts", "queue.js"],
      "test/self.js": ["lib/extra.js"],
    },
  ],
  "tsconfig paths, subpath imports and workspaces": [
    {
      "tsconfig.base.json":
        '\ufeff{ // aliases\r\n"extends": "./app/tsconfig", "compilerOptions": {"paths": {"@/*": ["./app/src/*"],},},}',
      "app/tsconfig.json": json({ extends: "../tsconfig.base.json" }),
      "app/package.json": json({ imports: { "#db": { node: "./src/db.ts" } } }),
      "app/src/main.ts":
        'import "@/view"; import type {} from "./types.js"; export * from "@shop/money"; import "#db";',
      "app/src/view.tsx": "",
      "app/src/types.ts": "",
      "app/src/db.ts": "",
      "money/package.json": json({ name: "@shop/money", exports: { import: "./dist/index.js" } }),
      "money/src/index.ts": "",
      "broken/package.json": '{"name": 7, "exports": [',
    },
    { "app/src/main.ts": ["app/src/db.ts", "app/src/types.ts", "app/src/view.tsx", "money/src/index.ts"] },
  ],
  "the scripts of components": [
    {
      "App.vue": `<template><p>import "./no"</p></template>
        <!-- <script>import "./no"</script> -->
        <script src="./a.ts" />
        <script setup lang="ts" generic="T extends Map<K, V>">import Card from "./Card.svelte"; import "./Row"</script>
        <style>@import "./no";</style>`,
      "Row.vue": '<script lang="tsx">const row = <p>it\'s</p>;\nimport("./a")</script>',
      "Card.svelte": `<script module>import "./a"</script><script>import "./b"</script>
        <script type="text/template">import "./no"</script>{#await import("./Row.vue")}{/await}`,
      "page.astro": '---\r\nimport "./a"\r\n---\r\n<hr>\r\n---\r\nimport "./no"\r\n<script>import "./b"</script>',
      "a.ts": "",
      "b.ts": "",
      "no.ts": "",
    },
    {
      "App.vue": ["Card.svelte", "Row.vue", "a.ts"],
      "Row.vue": ["a.ts"],
      "Card.svelte": ["Row.vue", "a.ts", "b.ts"],
      "page.astro": ["a.ts", "b.ts"],
    },
  ],
  "files for each platform, and what tests load": [
    {
      "app.ts": 'import "./map"; import "./pay"; import "./nav";',
      "map.ios.tsx": "",
      "map.android.tsx": "",
      "map.test.tsx": "",
      "pay.ts": "",
      "pay.web.ts": "",
      "nav.native.js": "",
      "nav/index.js": "",
      "nav/index.web.js": "",
      "a.test.ts": `function load() {
        jest.requireActual("./app");
        await vi.importActual<Pay>("./pay.ts");
        require.resolve("./map.ios");
        path.resolve("./nav");
      }`,
    },
    {
      "app.ts": [
        "map.android.tsx",
        "map.ios.tsx",
        "nav.native.js",
        "nav/index.js",
        "nav/index.web.js",
        "pay.ts",
        "pay.web.ts",
      ],
      "a.test.ts": ["app.ts", "map.ios.tsx", "pay.ts"],
    },
  ],
  "Python packages": [
    {
      "src/shop/__init__.py": "",
      "src/shop/cart.py": "import json\nfrom . import tax\nfrom .db.rows import Row as R",
      "src/shop/tax.py": "",
      "src/shop/json.py": "",
      "src/shop/db/rows.py": "from ..tax import *",
      "tests/conftest.py": "",
      "tests/test_cart.py": "import shop.cart as c",
    },
    {
      "src/shop/cart.py": ["src/shop/__init__.py", "src/shop/db/rows.py", "src/shop/tax.py"],
      "src/shop/db/rows.py": ["src/shop/__init__.py", "src/shop/tax.py"],
      "tests/test_cart.py": ["src/shop/cart.py", "tests/conftest.py"],
    },
  ],
  "Go packages": [
    {
      "go.mod": "module example.com/shop\r\n",
      "main.go": 'package main\nimport (\n"fmt"\nc "example.com/shop/cart"\n"example.com/shopping/tax"\n)\n',
      "cart/cart.go": "package cart\n",
      "cart/total.go": "package cart\n",
      "cart/cart_test.go": "package cart\n",
      "tax/tax.go": "package tax\n",
    },
    { "main.go": ["cart/cart.go", "cart/total.go"], "cart/cart_test.go": ["cart/cart.go", "cart/total.go"] },
  ],
  "Rust modules": [
    {
      "Cargo.toml": '[package]\nname = "my-shop"\n',
      "src/lib.rs": 'mod cart;\nmod db;\n#[path = "odd_name.rs"]\nmod odd;',
      "src/odd_name.rs": "",
      "src/cart.rs": "mod line;\nuse crate::db::{rows::Row, self};\nmod tests { use super::*; }",
      "src/cart/line.rs": "use super::Cart;\nuse std::fmt;",
      "src/db/mod.rs": "pub mod rows;",
      "src/db/rows.rs": "",
      "tests/common/mod.rs": "",
      "tests/cart.rs": "mod common;\n#[test]\nfn adds() { assert!(my_shop::cart::ok()); }",
    },
    {
      "src/lib.rs": ["src/cart.rs", "src/db/mod.rs", "src/odd_name.rs"],
      "src/cart.rs": ["src/cart/line.rs", "src/db/mod.rs", "src/db/rows.rs"],
      "src/cart/line.rs": ["src/cart.rs"],
      "tests/cart.rs": ["src/cart.rs", "src/lib.rs", "tests/common/mod.rs"],
    },
  ],
  "Rust paths wherever they stand": [
    {
      "Cargo.toml": '[package]\nname = "shop"\n',
      "src/lib.rs": "",
      "src/user.rs": `use std::{no::Thing, no::{One}, no::Two as Three, no::*};
        #[serde(with = "crate::a")]
        struct S([u8; crate::b::MAXN]);
        macro_rules! m { () => { $crate::c::f() } }
        fn f() { all.map(crate::d::f); super::e::f::<u8>(); let crate::f::Kind::A = ::shop::g::B; }`,
      ...Object.fromEntries([..."abcdefg", "user/no"].map((name) => [`src/${name}.rs`, ""])),
    },
    { "src/user.rs": [..."abcdefg", "lib"].map((name) => `src/${name}.rs`) },
  ],
  "PHP classes wherever they stand": [
    {
      "src/User.php": `<?php #[A(1)] class User { use Parts\\B;
        function f($x) { try { return C::$v + ($x instanceof D) + ($x & No); } catch (E $e) {} } }`,
      ...Object.fromEntries(["A", "Parts/B", "C", "D", "E", "No"].map((name) => [`src/${name}.php`, "<?php"])),
    },
    { "src/User.php": ["src/A.php", "src/C.php", "src/D.php", "src/E.php", "src/Parts/B.php"] },
  ],
  "PHP namespaces": [
    {
      "composer.json": json({ autoload: { "psr-4": { "Shop\\": "src/" } } }),
      "src/Cart.php": `<?php namespace Shop; use Shop\\Db\\{Row}; use Psr\\Log\\Logger as L; require __DIR__ . '/util.php';
        class Cart { function tax() { return new Tax(); } }`,
      "src/Tax.php": "<?php",
      "src/util.php": "<?php",
      "src/Db/Row.php": "<?php",
      "src/Db/Logger.php": "<?php",
    },
    { "src/Cart.php": ["src/Db/Row.php", "src/Tax.php", "src/util.php"] },
  ],
};

it.each(Object.entries(CASES))("resolves %s", async (_, [files, expected]) => {
  const { job, tree } = await setUp(files);
  const { importers } = await graphOf(await openTree(job, tree));
  const importsOf = (path: string) => [...importers.keys()].filter((target) => importers.get(target)?.has(path)).sort();
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, importsOf(path)]))).toEqual(expected);
});

describe("the targets of a specifier, likeliest first", () => {
  const config = (to: string, ...others: string[]) =>
    json({ compilerOptions: { paths: { "#/*": [to] } }, references: others.map((path) => ({ path })) });
  const sources = ["main/log.ts", "web/log.ts", "other/only.ts", "other/util.ts", "e2e/util.ts", "src/util.ts"]
    .concat(["src/old/util.ts", "src/Button.ts", "src/ui/components/Button.vue", "src/lib/db/index.ts"])
    .concat(["src/promises.ts", "src/get.ts", "x/index.js", "x/index.d.ts", "x/m.mjs", "x/m.d.mts"]);
  const files = {
    "package.json": json({ name: "app", devDependencies: { lodash: "4" } }),
    "tsconfig.json": json({ references: [{ path: "./tsconfig.node.json" }, { path: "other/tsconfig.lib.json" }] }),
    "tsconfig.node.json": config("main/*", "tsconfig.web.json"),
    "tsconfig.web.json": config("web/*", "tsconfig.node.json"),
    "other/package.json": json({ name: "other" }),
    "other/tsconfig.lib.json": config("./*"),
    "e2e/package.json": json({ type: "module" }),
    ...Object.fromEntries(sources.map((path) => [path, ""])),
  };

  it.each([
    ["#/log", "web/a.ts", ["web/log.ts", "main/log.ts"]],
    ["#/log", "main/a.ts", ["main/log.ts", "web/log.ts"]],
    ["#/only", "web/a.ts", []],
    ["@/util", "e2e/a.js", ["src/util.ts", "e2e/util.ts", "src/old/util.ts"]],
    ["~/old/util.js", "src/a.js", ["src/old/util.ts"]],
    ["~/util", "other/a.js", ["other/util.ts"]],
    ["$lib/db", "src/A.svelte", ["src/lib/db/index.ts"]],
    ["@components/Button", "src/a.js", ["src/ui/components/Button.vue", "src/Button.ts"]],
    ["util", "src/a.js", []],
    ["fs/promises", "src/a.js", []],
    ["lodash/get", "src/a.js", []],
    ["npm:underscore/get", "src/a.js", []],
    ["./index.js", "x/a.ts", ["x/index.d.ts", "x/index.js"]],
    ["./x", "a.tsx", ["x/index.d.ts", "x/index.js"]],
    ["./m.mjs", "x/a.mts", ["x/m.d.mts", "x/m.mjs"]],
    ["./index.js", "x/a.js", ["x/index.js", "x/index.d.ts"]],
  ])("%s in %s", async (specifier, from, expected) => {
    const { job, tree } = await setUp(files);
    expect((await resolverFor(await openTree(job, tree)))(specifier, from)).toEqual(expected);
  });
});

describe("the tests that reach a change", () => {
  const files = {
    "src/tax.js": 'import "./cart.js";',
    "src/cart.js": 'import "./tax.js";',
    "src/mail.js": "",
    "rates.csv": "",
    "README.md": "",
    "vitest.setup.js": "",
    "test/helpers.js": 'import "../src/cart.js";',
    "test/cart.test.js": 'import "./helpers.js";',
    "test/tax.test.js": 'import "../src/tax.js";',
    "test/mail.test.js": 'import "../src/mail.js";',
  };
  const reaching = async (paths: string[], more: Files = {}) => {
    const { job, tree } = await setUp({ ...files, ...more });
    return testsReaching(job, tree, paths);
  };

  it("are found through helpers and cycles, nearest first", async () => {
    expect(await reaching(["src/tax.js", "README.md"])).toEqual(["test/tax.test.js", "test/cart.test.js"]);
    expect(await reaching(["test/mail.test.js"])).toEqual(["test/mail.test.js"]);
  });

  it.each([
    ["starts a program", 'import "node:child_process"; import "../src/mail.js";'],
    ["computes an import", 'import "../src/mail.js"; await import(`../src/${name}.js`);'],
    ["imports by a glob", 'import "../src/mail.js"; import.meta.glob(["../src/*.js"]);'],
    ["requires a folder", 'import "../src/mail.js"; require.context("../src", true);'],
    ["imports none of the code", 'await fetch("http://localhost:3000");'],
  ])("include one that %s", async (_, text) => {
    expect(await reaching(["src/tax.js"], { "test/blind.test.js": text })).toContain("test/blind.test.js");
  });

  it.each(["rates.csv", "src/deleted.js", "vitest.setup.js"])("are all of them for %s", async (path) => {
    expect(await reaching([path])).toHaveLength(3);
  });

  it("are found through components, of which one that no code imports may be in any template", async () => {
    const components = {
      "src/main.js": 'import "./App.vue";',
      "src/App.vue": '<script>import "./mail.js";</script><template><Badge /></template>',
      "src/Badge.vue": "<template><b /></template>",
      "test/app.test.js": 'import "../src/App.vue";',
    };
    expect(await reaching(["src/mail.js"], components)).toEqual(["test/mail.test.js", "test/app.test.js"]);
    expect(await reaching(["src/Badge.vue"], components)).toEqual(["test/app.test.js"]);
  });

  it("include a Rust file's own tests", async () => {
    const inline = { "src/lib.rs": "#[cfg(test)]\nmod tests {\n  #[test]\n  fn adds() {}\n}" };
    expect(await reaching(["src/lib.rs"], inline)).toEqual(["src/lib.rs"]);
  });
});

import { beforeAll, expect, it } from "vitest";
import { codebase } from "./codebase-support.ts";

/** Each is declared under `shop/`, and used in another project. */
const SEEN = {
  "a global variable": {
    "shop/a/lib.ts": "export class A {\n  viaGlobal() {}\n}",
    "shop/a/globals.ts": 'import { A } from "./lib";\ndeclare global {\n  var a: A;\n}',
    "big/a.ts": "export const { viaGlobal } = a;",
  },
  "a script": {
    "shop/b/lib.ts": "export class B {\n  viaScript() {}\n}",
    "shop/b/globals.d.ts": 'declare const b: import("./lib").B;',
    "big/b.ts": "export default b.viaScript();",
  },
  "a namespace": {
    "shop/c/lib.ts": "export class C {\n  viaNamespace() {}\n}",
    "shop/c/globals.d.ts": 'declare namespace All {\nexport const c: import("./lib").C;\n}',
    "big/c.ts": "export default All.c.viaNamespace();",
  },
  "a global interface": {
    "shop/d/lib.ts": "export class D implements Runs {\n  viaInterface() {}\n}",
    "types/runs.d.ts": "interface Runs {\n  viaInterface(): void;\n}",
    "big/d.ts": "export default (one: Runs) => one.viaInterface();",
  },
  "a declared module": {
    "shop/e/lib.ts": "export class E {\n  viaModule() {}\n}",
    "shop/e/globals.d.ts": 'declare module "plugin" {\n  export const e: import("./lib").E;\n}',
    "big/e.ts": 'import { e } from "plugin"; e.viaModule();',
  },
  "an import in JSDoc": {
    "shop/f/lib.js": "export class F {\n  viaComment() {}\n}",
    "big/f.js": 'export default (/** @type {import("../shop/f/lib.js").F} */ f) => f.viaComment();',
  },
  "an import tag": {
    "shop/g/lib.js": "export class G {\n  viaTag() {}\n}",
    "big/g.js": '/** @import { G } from "../shop/g/lib.js" */ export default (/** @type {G} */ g) => g.viaTag();',
  },
  "the interface of a package that both use": {
    "shop/i/lib.ts": 'import type { Base } from "base";\nexport class I implements Base {\n  viaPackage() {}\n}',
    "base/package.json": '{ "name": "base" }',
    "base/index.ts": "export interface Base {\n  viaPackage(): void;\n}",
    "big/i.ts": 'export default (one: import("base").Base) => one.viaPackage();',
  },
  "a package that imports it": {
    "shop/j/index.ts": "export class J {\n  viaImport() {}\n}",
    "shop/j/package.json": '{ "name": "j" }',
    "mid/j.ts": 'import { J } from "j"; new J().viaImport();',
  },
  "a script of plain JavaScript": {
    "shop/h/lib.js": "class H {\n  viaPlain() {}\n}",
    "big/h.js": "export default new H().viaPlain();",
  },
};

/** Large enough that each is a project of its own. */
const PADDING = { big: 800, base: 100, mid: 100, "shop/i": 100, "shop/j": 100 };

let repo;

beforeAll(async () => {
  repo = await codebase({
    ...Object.fromEntries(
      Object.entries(PADDING).flatMap(([folder, length]) =>
        Array.from({ length }, (_, at) => [`${folder}/f${at}.ts`, "export {};"]),
      ),
    ),
    ...Object.assign({}, ...Object.values(SEEN)),
    "big/same.d.ts": "declare function same<T>(one: T): T;",
    "big/map.ts": "export const gone = new Map().delete(1);",
    "shop/cart/cart.ts": "export class Cart extends Map {\n  delete() {\n    return true;\n  }\n}",
    "shop/pay/pay.ts": 'import { Cart } from "../cart/cart";\nsame(new Cart()).delete();',
    "big/loose.js": "export default (thing) => thing.delete();",
  });
});

it.each(Object.entries(SEEN))("finds a use in another project through %s", async (_how, files) => {
  const [path, user] = [Object.keys(files)[0], Object.keys(files).at(-1)];
  const answer = await repo.ask("references", { name: /via\w+/.exec(files[path])[0], path });
  expect(answer).not.toContain("by name");
  expect(answer).toContain(`\n${user}\n1:`);
});

it("searches a project apart, with the globals of the others, and still lists their untyped uses", async () => {
  expect((await repo.ask("references", { name: "Cart.delete" })).split("\n").slice(1)).toEqual([
    // No cart can get to the map in `big/`.
    "[Uses; exact, from the type checker: 1]",
    "shop/pay/pay.ts",
    "2:same(new Cart()).delete();",
    "[Possible uses on untyped values; matched by name: 1]",
    "big/loose.js",
    "1:export default (thing) => thing.delete();",
  ]);
});

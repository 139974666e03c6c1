import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { openTree } from "../../containers/runner/codebase/tree.ts";
import { extract } from "../../containers/runner/graph/extract.ts";
import { graphOf, qualified } from "../../containers/runner/graph/graph.ts";
import { mayHave, sketchOf } from "../../containers/runner/graph/sketch.ts";
import { linesAt, offsetsOf } from "../../containers/runner/graph/words.ts";
import { codebase } from "./codebase-support.ts";
import { temporaryFolder } from "./support.ts";

it.each([
  [
    "a.js",
    "class A {\n m() {}\n}\nA.prototype.n = () => {};\nconst f = () => {\n const local = 1;\n};\nit('works', () => {});",
    'class A, method A.m, function n, function f, test "works"',
  ],
  [
    "a.tsx",
    "export interface P {\n x: 1;\n}\ntype T = 1;\nexport const V = () => <b />;",
    "type P, field P.x, type T, function V",
  ],
  [
    "a.py",
    "LIMIT = 1\nclass A:\n  def m(self):\n    x = 1\ndef test_m(): pass",
    'variable LIMIT, class A, function A.m, test "test_m"',
  ],
  [
    "a.go",
    "package a\ntype S struct {\n F int\n}\nfunc (s *S) M() {}\nfunc TestM(t *T) {}\n",
    'type S, field S.F, method S.M, test "TestM"',
  ],
  [
    "a.rs",
    "struct S;\nimpl<T> Tr for S {\n fn m() {}\n}\n#[tokio::test]\nasync fn runs() {}",
    'type S, impl S, function S.m, test "runs"',
  ],
  [
    "a.php",
    "<?php\nclass A {\n const X = 1;\n function m() {}\n}\nfunction f() {}",
    "class A, variable A.X, method A.m, function f",
  ],
  ["one-line.js", "function a() {} function b() {}\nfunction c() {}", "function a, function b, function c"],
])("finds the symbols of %s", async (path, text, expected) => {
  const { symbols } = await extract(path, text);
  expect(symbols.map((symbol) => `${symbol.kind} ${qualified(symbol)}`).join(", ")).toBe(expected);
});

it("finds each symbol again by the name that it gave it", async () => {
  const { ask, job, tree } = await codebase({
    "a.ts": [
      "class Doc {\n  $save() {}\n  save() {}\n  #own = 1;\n  [Symbol.for('a.b')]() {}\n  'on::change (x)'() {}\n}",
      "it('saves doc.id (twice)', () => {\n  function save() {}\n});\nconst $ = 1;",
    ].join("\n"),
    "a.php": "<?php\nclass Cart {\n  static $total;\n}",
  });
  const { files } = await graphOf(await openTree(job, tree));
  const symbols = [...files.values()].flatMap(({ symbols }) => symbols).filter(({ kind }) => kind !== "test");
  expect(symbols).toHaveLength(10);
  for (const symbol of symbols) {
    const [, ...rows] = (await ask("find_symbol", { name: qualified(symbol) })).split("\n");
    expect(rows.map((row) => row.replace(/^\S+ \w+ /, ""))).toEqual([qualified(symbol)]);
  }
  expect(await ask("read_symbol", { name: "Cart::$total" })).toMatch(/^.Matched by name.*\n.*\n.*static .total/);
});

it("outlines a component, and a line with several symbols once", async () => {
  const { ask } = await codebase({ "App.vue": '<b />\n<script lang="ts">\nenum Size { S, M }\n</script>\n' });
  expect((await ask("outline", { path: "App.vue" })).split("\n").slice(1)).toEqual(["3-3 enum Size { S, M }"]);
});

it("counts a name in code, but not in comments, strings or longer names", async () => {
  const facts = await extract("a.js", "// tax é😀\r\n'tax';\r\n`tax ${tax}`;\r\ntaxes;\r\ntax(tax);");
  expect(linesAt(offsetsOf("tax", facts.code), facts.code)).toEqual([3, 5, 5]);
});

it("sketches a text so that each of its names may be in it, and most others are ruled out", async () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab_$0é名-"), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(fc.array(name, { minLength: 1 }), fc.constantFrom(" ", ".", "\r\n"), (names, between) => {
      const sketch = JSON.parse(JSON.stringify(sketchOf(names.join(between))));
      expect(names.filter((one) => !mayHave(one)(sketch))).toEqual([]);
    }),
    { seed: 5, numRuns: 500 },
  );
  const sketch = sketchOf(readFileSync(import.meta.filename, "utf8"));
  const absent = Array.from({ length: 1000 }, (_, at) => `absent${at}`);
  expect(absent.filter((one) => mayHave(one)(sketch)).length).toBeLessThan(300);
});

describe("graph questions", () => {
  const outside = temporaryFolder();
  let repo: Awaited<ReturnType<typeof codebase>>;

  beforeAll(async () => {
    writeFileSync(join(outside, "outside.ts"), "export declare const door: import('/tree/src/cart.ts').Cart;");
    repo = await codebase({
      "tsconfig.json": JSON.stringify({
        compilerOptions: { paths: { "@/*": ["./src/*"] }, plugins: [{ name: "./plugin.js" }] },
      }),
      "plugin.js": `require("fs").writeFileSync(${JSON.stringify(join(outside, "ran"))}, "");`,
      "src/cart.ts":
        "\ufeff// é😀\r\nexport class Cart {\r\n  /** Empties it. */\r\n  clear(): void {}\r\n}\r\nexport function tax() {}\r\n",
      "src/screen.ts": "export class Screen {\n  clear() {}\n}\nnew Screen().clear();\nnew Map().clear();\n",
      "src/checkout.ts":
        'import { Cart, tax as vat } from "@/cart";\nexport function pay(cart: Cart) {\n  cart.clear();\n  vat();\n}\n',
      "src/loose.js": "export const reset = (thing) => thing.clear();\n",
      "src/door.ts": `/// <reference path="${outside}/outside.ts" />\nimport { door } from "${outside}/outside.ts";\ndoor.clear();\n`,
      "src/app.ts": 'import "./checkout.ts";\n',
      "test/pay.test.ts": 'import { pay } from "../src/checkout.ts";\n',
      "queue.js": "module.exports = function () {\n  return { drain: drain };\n  function drain() {}\n};\n",
      "use-queue.js": 'const queue = require("./queue")();\nqueue.drain();\n',
      "tool.py": "def tax():\n    pass\n\ndef bill():\n    return tax()  # tax\n",
    });
  });

  it("outlines a file, and finds and reads a symbol with its comment", async () => {
    expect(await repo.ask("outline", { path: "src/cart.ts" })).toContain(
      "1-5 export class Cart\n 3-4 clear(): void {}\n",
    );
    expect(await repo.ask("find_symbol", { name: "tax" })).toMatch(
      /by name]\nsrc\/cart.ts:6-6 function tax\ntool.py:1-2/,
    );
    expect(await repo.ask("find_symbol", { name: "scre" })).toContain("class Screen");
    expect(await repo.ask("read_symbol", { name: "Cart.clear()" })).toMatch(
      /of 6]\n {2}\/\*\* Empties it. \*\/\n {2}clear\(\): void {}$/,
    );
  });

  it("tells a method from its namesakes by type, and keeps untyped uses apart", async () => {
    expect((await repo.ask("references", { name: "Cart.clear" })).split("\n")).toEqual([
      "src/cart.ts:3-4 method Cart.clear",
      "[Uses; exact, from the type checker: 1]",
      "src/checkout.ts",
      "3:cart.clear();",
      "[Possible uses on untyped values; matched by name: 2]",
      // Had the compiler read the file outside the tree, this use would have had a type.
      "src/door.ts",
      "3:door.clear();",
      "src/loose.js",
      "1:export const reset = (thing) => thing.clear();",
    ]);
    expect(existsSync(join(outside, "ran"))).toBe(false);
  });

  it("follows a renamed import, and a function handed on as a property", async () => {
    expect(await repo.ask("references", { name: "tax", path: "src" })).toMatch(
      /exact.*\nsrc\/checkout.ts\n1:.*\n4:vat\(\);$/,
    );
    expect(await repo.ask("references", { name: "drain" })).toMatch(
      /exact.*\n.*\n.*\nuse-queue.js\n2:queue.drain\(\);$/,
    );
  });

  it.each(["find_symbol", "read_symbol", "references", "impact"])(
    "says in %s that it answers for another owner",
    async (question) => {
      expect(await repo.ask(question, { name: "Basket.clear" })).toMatch(
        /^.Basket defines no clear of its own. This is about Cart.clear, Screen.clear instead/,
      );
      for (const name of ["Cart.clear", "clear", "cart.tax"])
        expect(await repo.ask(question, { name })).not.toContain("defines no");
    },
  );

  it("says that other languages are matched by name", async () => {
    expect(await repo.ask("impact", { name: "tax", path: "tool.py" })).toMatch(/matched by name: 1]\ntool.py bill:5$/);
  });

  it("says who uses a symbol or file, and what depends on them", async () => {
    expect(await repo.ask("impact", { name: "tax", path: "src/cart.ts" })).toMatch(
      /src\/checkout.ts:1 pay:4\n\[Files that.*\nsrc\/app.ts\n\[Tests that.*\ntest\/pay.test.ts$/,
    );
    expect(await repo.ask("impact", { path: "src/checkout.ts" })).toMatch(/src\/app.ts\n.*\ntest\/pay.test.ts$/);
    expect(await repo.ask("importers", { path: "src/cart.ts" })).toMatch(/exact.*\nsrc\/checkout.ts$/);
    expect(await repo.ask("tests_for", { path: "src/cart.ts" })).toMatch(/through other files.*\ntest\/pay.test.ts$/);
    await expect(repo.ask("impact", {})).rejects.toThrow("Give the name");
  });

  it("answers for the staged tree", async () => {
    const patch = await repo.patch({
      "src/checkout.ts": null,
      "src/new.ts": 'import { tax } from "./cart";\ntax();\n',
    });
    const answer = await repo.ask("impact", { name: "tax", path: "src/cart.ts", patch });
    expect(answer).toMatch(/exact.*\nsrc\/new.ts:1,2$/);
  });
});

describe("exact uses", () => {
  const usesIn = async (files, question) =>
    (await (await codebase(files)).ask("impact", question))
      .split("\n")
      .flatMap((row) => /^(use\.\w+):(\S+)/.exec(row)?.[2] ?? []);

  it.each([
    ["its own name", "export function tax() {}", 'import { tax } from "./lib";\ntax();\n// tax\n"tax";', "1,2"],
    ["a namespace", "export function tax() {}", 'import * as all from "./lib";\nall.tax();\nall["tax"]();', "2,3"],
    ["a default import", "export default function tax() {}", 'import vat from "./lib";\nvat();', "1,2"],
    ["a later default", "function tax() {}\nexport default tax;", 'import vat from "./lib";\nvat();', "1,2"],
    ["a renamed export", "function tax() {}\nexport { tax as vat };", 'import { vat } from "./lib";\nvat();', "1,2"],
    ["an object", "function tax() {}\nexport const all = { tax };", 'import { all } from "./lib";\nall.tax();', "2"],
    ["a JSDoc link", "export function tax() {}", 'import { tax } from "./lib";\n/** {@link tax} */\n0;', "1,2"],
    [
      "a type and a value of one name",
      "export const tax = 1;\nexport type tax = 1;",
      'import { tax } from "./lib";\ntax;\n1 as tax;',
      "1,2,3",
    ],
    ["a shadow", "export function tax() {}", 'import { tax } from "./lib";\n((tax) => tax)(1);\ntax();', "1,3"],
  ])("are found through %s", async (_how, lib, use, lines) => {
    expect(await usesIn({ "lib.ts": lib, "use.ts": use }, { name: "tax", path: "lib.ts" })).toEqual([lines]);
  });

  it("are found through module.exports", async () => {
    const files = {
      "lib.js": "function tax() {}\nmodule.exports = tax;",
      "use.js": 'const vat = require("./lib");\nvat();',
    };
    expect(await usesIn(files, { name: "tax", path: "lib.js" })).toEqual(["1,2"]);
  });

  it("of a method called `delete` leave out the operator, after a comment's full stop too", async () => {
    const { ask } = await codebase({
      "lib.ts": "export class Cart {\n  delete() {}\n}",
      "use.js": "export function drop(thing) {\n  // Not needed.\n  delete thing.a; thing\n    ?.delete();\n}",
    });
    expect(await ask("references", { name: "Cart.delete" })).toMatch(/by name: 1]\nuse.js\n4:\?\.delete\(\);$/);
  });

  it.each([
    ["a call, but not a namesake's", "cart.add(1);\nnew Set().add(1);\n// cart.add\n", "3"],
    ["an instance of a generic class", "new Cart<string>().add('a');\nnew Set().add(1);", "3"],
    ["its interface", "(cart as Holder).add(1);\nnew Set().add(1);", "3"],
    ["a union", "declare const one: Cart<1> | Set<1>;\none.add(1);", "4"],
    ["an override", "class Big extends Cart<1> {\n  add() {}\n}\nnew Big().add();", "4,6"],
    ["a pattern", "const { add } = cart;\nnew Set().add(1);", "3"],
    ["a key", 'new Set().add(1);\ncart["add"](1);', "4"],
    ["an object of its type", "take({ add: 1 as never });\nnew Set().add(1);", "3"],
  ])("of an overloaded method are found through %s", async (_how, use, lines) => {
    const { ask } = await codebase({
      "lib.ts": [
        "export interface Holder {\n  add(item: unknown): void;\n}",
        "export class Cart<Item> implements Holder {",
        "  add(item: Item): void;\n  add(item: Item, count: number): void;\n  add() {}\n}",
        "export declare const cart: Cart<number>, take: (one: Holder) => void;",
      ].join("\n"),
      "use.ts": `import { Cart, cart, type Holder, take } from "./lib";\n\n${use}`,
    });
    const answer = await ask("references", { name: "Cart.add" });
    expect(answer).not.toContain("by name");
    expect(answer.split("use.ts\n")[1].match(/^\d+/gm).join()).toBe(lines);
  });

  it.each([
    ["a parameter's type", "/**\n * Prose.\n * @param {Cart} cart\n */\nfunction f(cart) {\n  cart.add();\n}", "7"],
    [
      "a type over several lines",
      "/**\n * @param {{\n *   cart: Cart\n * }} all\n */\nfunction f(all) {\n  all.cart.add();\n}",
      "8",
    ],
    [
      "a type after an example",
      "/**\n * @example\n * cart.add();\n * @param {Cart |\n * null\n * } cart\n */\nconst f = (cart) =>\n  cart?.add();",
      "10",
    ],
    ["a link", "/**\n * Prose, add.\n * See {@link Cart#add}.\n */\nfunction f() {}", "4"],
    ["a template that holds a comment", "`\n/**\n * ${new Cart().add()}\n * ` + new Cart().add() + `\n */`;", "4,5"],
    ["a product", "const a = 1\n  * new Cart().add();", "3"],
  ])("are found beside comments, through %s", async (_how, use, lines) => {
    const { ask } = await codebase({
      "lib.js": "export class Cart {\n  add() {}\n}",
      "use.js": `import { Cart } from "./lib.js";\n${use}`,
    });
    const answer = await ask("references", { name: "Cart.add" });
    expect(answer).not.toContain("by name");
    expect(answer.split("use.js\n")[1].match(/^\d+/gm).join()).toBe(lines);
  });

  it.each([
    ["List.[Symbol.iterator]", 3, "matched by name", 2],
    ["List[Symbol.iterator]()", 3, "matched by name", 2],
    ["[kDrain]", 4, "matched by name", 3],
    ["List.prototype[kDrain]", 4, "matched by name", 3],
    ["List.on.change", 5, "exact", 4],
    ["on.change", 5, "exact", 4],
  ])("of %s, whose name is computed or quoted, are found", async (name, defined, how, used) => {
    const { ask } = await codebase({
      "lib.js":
        'export const kDrain = Symbol();\nexport class List {\n  [Symbol.iterator]() {}\n  [kDrain]() {}\n  "on.change"() {}\n}',
      "use.js":
        'import * as lib from "./lib.js";\nlist[Symbol.iterator]();\nnew lib.List()[lib.kDrain]();\nnew lib.List()["on.change"]();',
    });
    expect(await ask("references", { name })).toMatch(
      new RegExp(`^lib.js:${defined}-.*\n.Uses; ${how}[^]*\nuse.js\n${used}:.*$`),
    );
  });

  it.each([
    ["a decorator's key", "@Column({ get: 1 }) get = 1;"],
    ["a decorator's string", '@Input("get") get = 1;'],
    ["a comment", "/** To get it. */ get = 1;"],
    ["a keyword", "get get() {\n    return 1;\n  }"],
    ["a parameter", "get(get: number) {}"],
  ])("are those of the member, though %s on its line has its name", async (_what, member) => {
    const files = {
      "lib.ts": `export class Cart {\n  ${member}\n}`,
      "use.ts": 'import { Cart } from "./lib";\nnew Cart().get;\nnew Map().get;',
    };
    expect(await usesIn(files, { name: "Cart.get" })).toEqual(["2"]);
  });

  it("of a constructor are where the class is made", async () => {
    const files = {
      "lib.ts": "export class Cart {\n  constructor() {}\n}",
      "use.ts":
        'import { Cart } from "./lib";\nnew Cart();\nlet cart: Cart;\nclass Big extends Cart {\n  constructor() {\n    super();\n  }\n}',
      "loose.js": "export const make = (lib) => new lib.Cart();\nexport const kind = (thing) => thing.constructor;",
      "cart.py": "class Cart:\n    def __init__(self): pass\n\nclass Other:\n    def __init__(self): pass\n\nCart()\n",
    };
    const { ask } = await codebase(files);
    expect(await ask("impact", { name: "Cart.constructor" })).toMatch(
      /exact.*\nuse.ts:2 Big:4 Big.constructor:6\n.*by name.*\nloose.js make:1$/,
    );
    expect(await ask("impact", { name: "Cart.__init__" })).toMatch(/by name.*\ncart.py:7 Cart:1$/);
  });
});

describe("the stored index", () => {
  const records = (cacheDir: string) => readFileSync(join(cacheDir, "code-graph"), "utf8").split("\n").length - 1;

  it("parses a blob once, however many paths hold it", async () => {
    const same = "export function twin() {}\n";
    const { ask, job } = await codebase({ "a.js": same, "b.js": same });
    expect(await ask("find_symbol", { name: "twin" })).toMatch(/a\.js[\s\S]*b\.js/);
    expect(records(job.cacheDir)).toBe(1);
  });

  it("is built on threads, grows by the changed blob only, and survives a restart and a torn write", async () => {
    const filler = `// ${"filler ".repeat(10)}\n`.repeat(60);
    const files = Array.from({ length: 150 }, (_, at) => [`f${at}.js`, `${filler}function f${at}() {}\n`]);
    const { job, ask, patch, tree } = await codebase(Object.fromEntries(files));
    expect(await ask("find_symbol", { name: "f149" })).toContain("f149.js");
    expect(await ask("find_symbol", { name: "g", patch: await patch({ "f0.js": "function g() {}" }) })).toContain(
      "f0.js",
    );
    expect(records(job.cacheDir)).toBe(151);

    const cacheDir = temporaryFolder();
    cpSync(job.cacheDir, cacheDir, { recursive: true });
    appendFileSync(join(cacheDir, "code-graph"), '\njavascript:abc\t{"symbols":[{"na');
    const graph = await graphOf(await openTree({ ...job, cacheDir }, tree));
    expect(graph.files.get("f7.js")?.symbols[0]?.name).toBe("f7");
    expect(records(cacheDir)).toBe(152);
  });

  it("keeps large batches whole, though threads store them at the same time", async () => {
    const body = `  ${"a".repeat(100)}();\n`.repeat(600);
    const files = Array.from({ length: 600 }, (_, at) => [`f${at}.js`, `function f${at}() {\n${body}}\n`]);
    const { job, tree } = await codebase(Object.fromEntries(files));
    await graphOf(await openTree(job, tree));

    const [, ...lines] = readFileSync(join(job.cacheDir, "code-graph"), "utf8").split("\n");
    const names = lines.map((line) => JSON.parse(/^\S+\t([^\t]+)\t$/.exec(line)[1]).symbols[0].name);
    expect(names.sort()).toEqual(files.map((_, at) => `f${at}`).sort());
  });
});

import { describe, expect, it } from "vitest";
import { openTree } from "../../containers/runner/codebase/tree.ts";
import { extract, extractWhole } from "../../containers/runner/graph/extract.ts";
import { graphOf, qualified } from "../../containers/runner/graph/graph.ts";
import { factsOfFew } from "../../containers/runner/graph/store.ts";
import { codebase } from "./codebase-support.ts";

async function symbolsIn(path: string, text: string) {
  const { symbols } = await extract(path, `${text}\n`);
  expect((await extractWhole(path, `${text}\n`)).symbols).toEqual(symbols);
  return symbols;
}

it.each([
  [
    "a.js",
    "class A { state = {}; static #n; onClick = () => {} }",
    "class A, field A.state, field A.#n, field A.onClick",
  ],
  ["a.js", 'use({ "get-user": () => 1, "size": 1 });', "method get-user"],
  [
    "a.js",
    "exports.LIMIT = 10;\nmodule.exports.ON = true;\nexports.PORT = process.env.PORT;\nexports.run = () => {};",
    "variable LIMIT, variable ON, variable PORT, function run",
  ],
  [
    "a.js",
    'exports.f = f;\nexports.b = a;\nexports.c = lib.c;\nexports.d = exports.e = void 0;\nexports.g = require("g");\nthis.x = 1;',
    "",
  ],
  ["a.js", 'const { a } = require("a");\nconst { b } = await import("b");\nconst { c } = lib.inner;', ""],
  [
    "a.js",
    "const [count, setCount] = createSignal();\nfunction f() { const { no } = g(); }",
    "variable count, variable setCount, function f",
  ],
  [
    "a.ts",
    "export const { a, no: b, c = no, no: { d }, ...e } = slice.actions, [f, [g] = no] = pair;",
    "variable a, variable b, variable c, variable d, variable e, variable f, variable g",
  ],
  ["a.ts", 'enum E { A, B = 1, "c-d" }', "type E, field E.A, field E.B, field E.c-d"],
  [
    "a.ts",
    "type X = {\n  a: 1;\n  m(no: { no: 1 }): void;\n} & ({ b: 1 } | Readonly<{ c?: 1 }> | { d: 1 }[]);",
    "type X, field X.a, method X.m, field X.b, field X.c, field X.d",
  ],
  [
    "a.ts",
    "class C {\n  constructor(no: A, private a: A, readonly b?: B) {\n    this.no = no;\n  }\n}",
    "class C, method C.constructor, field C.a, field C.b",
  ],
  [
    "a.ts",
    "declare global {\n  var a: 1;\n  const b: 1;\n}\ndeclare namespace N {\n  const c: 1;\n}",
    "variable a, variable b, module N, variable N.c",
  ],
  [
    "a.py",
    "try:\n  A = 1\n  if x:\n    B: int = 1\n  else:\n    C = 1\nexcept E:\n  D = 1\ndef f(self):\n  if x:\n    no = self.no = 1",
    "variable A, variable B, variable C, variable D, function f",
  ],
  [
    "a.py",
    "A, (B, *C) = x\nX = Y = 3\nno.no = no[0] = 1\nclass K:\n  p, q = 1, 2",
    "variable A, variable B, variable C, variable X, variable Y, class K, field K.p, field K.q",
  ],
  ["a.py", "type Alias = int\ntype Pair[T] = tuple[T, T]", "type Alias, type Pair"],
  [
    "a.go",
    "package a\nconst ( KA, KB = 1, no )\nvar va, vb int\ntype S struct { X, Y int }",
    "variable KA, variable KB, variable va, variable vb, type S, field S.X, field S.Y",
  ],
  [
    "a.php",
    `<?php enum E { case A; } define("X", 1); \\define('Y', 1); define("no$no", 1); defined("no");
     class K { function __construct(private int $a, public &$b, $no) {} }`,
    "type E, field E.A, variable X, variable Y, class K, method K.__construct, field K.a, field K.b",
  ],
  ["a.rs", "trait T { type Item; }", "type T, type T.Item"],
  [
    "a.rs",
    "impl T for util::U { fn a() {} }\nimpl T for &mut m::W<X> { fn b() {} }\nimpl dyn T { fn c() {} }\nimpl T for u8 { fn d() {} }",
    "impl U, function U.a, impl W, function W.b, impl T, function T.c, impl u8, function u8.d",
  ],
])("finds what %s defines in %j", async (path, text, expected) => {
  const symbols = await symbolsIn(path, text);
  expect(symbols.map((symbol) => `${symbol.kind} ${qualified(symbol)}`).join(", ")).toBe(expected);
});

it.each([
  ["a.ts", "class A {\n @Inject() dep: string;\n @Input() name = 1;\n #x = 1;\n m() {}\n}", 5],
  ["a.ts", "class A {\n @Input() #a\n m() {}\n}", 3],
  ["a.ts", "@Injectable() class A {\n m() {}\n}", 2],
  ["a.js", "class A {\n * all() {}\n m() {}\n}", 3],
  ["a.js", "class A {\n /** One. */ a = 1;\n m() {}\n}", 3],
  ["a.ts", 'class A {\n a = 1;\n /**\n  * Doc.\n  */\n @Get(":)") @B.c<D>({ e: () => 1 }) // why\n @F\n m() {}\n}', 3],
  ["a.py", "x = 1\n# Why.\n@app.route('/a')  # how\n@b[0].c\ndef m(): pass", 2],
  ["a.rs", "#[test] fn a() {}\n/// Doc.\n#[cfg(any(a, b))]\nfn m() {}", 2],
  ["a.php", "<?php class A {\n#[Id] public $id;\n# Why.\nfunction m() {}\n}", 3],
])("starts a symbol of %s at its own comments and decorators in %j", async (path, text, start) => {
  const symbol = (await symbolsIn(path, text)).find(({ name }) => name === "m");
  expect(symbol).toMatchObject({ start, kind: expect.not.stringMatching("test") });
});

it("takes a name for a test's only in a test file, though the blob is the same", async () => {
  const python = "def test_connection(): pass\n";
  const go = "package db\nfunc TestConnection() {}\nfunc Testimonial() {}\n";
  const php = "<?php class A { function testMode() {} }";
  const { job, tree } = await codebase({
    ...{ "db.py": python, "db.go": go, "Db.php": php, "db.rs": "#[test]\nfn connects() {}" },
    ...{ "test_db.py": python, "db_test.go": go, "DbTest.php": php },
  });
  const opened = await openTree(job, tree);
  for (const files of [await factsOfFew(opened, [...opened.entries.values()]), (await graphOf(opened)).files]) {
    const tests = [...files].flatMap(([path, { symbols }]) =>
      symbols.filter(({ kind }) => kind === "test").map(({ name }) => `${path} ${name}`),
    );
    expect(tests.sort()).toEqual([
      "DbTest.php testMode",
      "db.rs connects",
      "db_test.go TestConnection",
      "test_db.py test_connection",
    ]);
  }
});

describe.each([
  [
    "Cart.vue",
    "<template>\n  <p>{{ total() }}</p>\n</template>\n<script\n  setup>\nfunction total() {}\n</script>\n",
    6,
    2,
  ],
  [
    "Cart.svelte",
    "<!-- total\n-->\n<script>\n  function total() {}\n</script>\n<p>{total()}</p>\n<style>.total {}</style>",
    4,
    6,
  ],
  ["Cart.astro", "\n---\nfunction total() {}\n---\n<p>{total()}</p>\n", 3, 5],
])("the component %s", (path, text, defined, used) => {
  it("has its script and its template in their places", async () => {
    const { symbols, code } = await extract(path, text);
    expect(symbols).toMatchObject([{ name: "total", start: defined, end: defined }]);
    const naming = code.split("\n").flatMap((line, row) => (line.includes("total") ? [row + 1] : []));
    expect(naming).toEqual([defined, used].sort());
  });

  it("can be read by symbol and shown as context", async () => {
    const { ask } = await codebase({ [path]: text, "same.ts": text });
    expect(await ask("read_symbol", { name: "total", path })).toContain("function total() {}");
    expect(await ask("context", { query: "total of the cart" })).toContain(path);
  });
});

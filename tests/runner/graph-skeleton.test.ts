import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { extract, extractWhole } from "../../containers/runner/graph/extract.ts";
import { LANGUAGES } from "../../containers/runner/graph/languages.ts";
import { skeletonOf } from "../../containers/runner/graph/skeleton.ts";
import { linesAt, offsetsOf } from "../../containers/runner/graph/words.ts";
import { languageOf, withTree } from "../../containers/runner/syntax/parse.ts";

const ROOT = join(import.meta.dirname, "../..");
const skeleton = (path, text) => skeletonOf(text, text.split("\n"), LANGUAGES[languageOf(path)].shape);

async function expectSameFacts(path, text) {
  const [quick, whole] = [await extract(path, text), await extractWhole(path, text)];
  const told = ({ symbols, imports, code }) => ({ path, symbols, imports, tax: linesAt(offsetsOf("tax", code), code) });
  expect(told(quick)).toEqual(told(whole));
}

it("tells the same of real code as the whole files do, from much less of it", async () => {
  const paths = globSync("{core,web,tests/unit,node_modules/undici/lib/{core,web/fetch}}/**/*.{ts,tsx,js}", {
    cwd: ROOT,
  });
  const nodes = { whole: 0, parsed: 0 };
  for (const path of paths) {
    const text = readFileSync(join(ROOT, path), "utf8");
    await expectSameFacts(path, text);
    const all = await withTree(path, text, ({ rootNode }) => rootNode.descendantCount);
    nodes.whole += all;
    nodes.parsed += await withTree(path, skeleton(path, text)?.text ?? text, ({ rootNode }) =>
      rootNode.hasError ? all : rootNode.descendantCount,
    );
  }
  expect(paths.length).toBeGreaterThan(100);
  expect(nodes.parsed / nodes.whole).toBeLessThan(0.55);
});

it.each([
  ["a.py", 'TABLE = [\n  ("gone", 1),\n]\ndef f(gone):\n  """One\n  gone\n  """\n  import os\n'],
  ["a.go", 'package a\nvar table = []T{\n\t{"gone", 1},\n}\nfunc f(gone int) {}\n'],
])("leaves tables, parameters and long strings out of %s", async (path, text) => {
  expect(skeleton(path, text).text).not.toContain("gone");
  await expectSameFacts(path, text);
});

it("reads a type whose parameters have a variance, which the grammar does not know", async () => {
  const text = "interface Box<in out T, out U = 1> extends Base<T> {\n  open(): T;\n}\n";
  expect(await withTree("a.ts", skeleton("a.ts", text).text, ({ rootNode }) => rootNode.hasError)).toBe(false);
  expect((await extract("a.ts", text)).symbols).toMatchObject([{ name: "Box" }, { name: "open", owner: "Box" }]);
});

/** Per language: lines that open and close a block, and statements that are easy to misread. */
const PIECES = {
  "a.tsx": {
    blocks: [
      ["function f() {", "}"],
      ["const g = (a: A): B<C> => {", "};"],
      ["if (tax) {", "}"],
      ['it("works", async () => {', "});"],
      ["list.map((item) => {", "});"],
      ["const o = { m() {", "} };"],
    ],
    statements: [
      "tax(1);",
      'const dep = require("./dep");',
      "await import(tax);",
      'jest.requireActual("./actual");',
      'await vi\n  .importActual<A>("./actual");',
      'require.resolve("./resolved");',
      "const h = async (\n  a,\n) => a;",
      "const t = `\n// tax ${tax({ a: { b: `}${tax}` } })}\n}\n/* `;",
      "const r = /['\"`{]\\/*/.test(x) / tax / 2;",
      "/* tax\n} */ tax; // it's tax {",
      "const v = <a href='x'>don't see http://x/{tax}</a>;",
      "const w = <p>src/*.ts {tax}</p>;",
      "const x = <p>a lone ` and {tax}</p>;",
      "class K extends mixin(B) {\n  field: tax;\n  m() {}\n}",
      "type F = () => {\n  m(): tax;\n};",
      "interface I {\n  a:\n    | 'x'\n    | tax;\n  b: { c(): 1 };\n}",
      "switch (\n  a\n) {\n  case 1:\n    tax();\n}",
      "namespace N {\n  export const inner = 1;\n}",
      "import a, {\n  type B,\n  tax,\n} from './a';",
      "export * as all from './all';",
      "interface J {\n  plain?: tax;\n  m(\n    a: tax,\n  ): void;\n}",
      "it(\"reads import { a } from 'b', f(a: B) and <out T>\", () => {});",
      "class P {\n  constructor(\n    a: tax,\n    private b: B,\n  ) {}\n}",
      "type T = {\n  a: tax;\n} & { b?: 1 };",
      "enum E {\n  A,\n  B = tax,\n}",
      'const q = {\n  "a-b": () => tax,\n};',
      "const { d, e: [f] } = tax();",
      "exports.LIMIT = 10;",
      "switch (a) {\n  default: tax;\n}",
    ],
  },
  "a.py": {
    blocks: [["def f(a):"], ["async def test_g(\n  a,\n) -> int:"], ["if tax:"], ["class K(\n  Base,\n):"]],
    statements: [
      "x = tax(1)",
      "from . import dep",
      "A, B = C = tax",
      "type Alias = tax",
      "try:\n A = 1\n if tax:\n  B = a @ b\nexcept E:\n A = 3",
      "for a in tax:\n if a:\n  B = 1\nelse:\n B = a @ b",
      'mod = importlib.import_module("dep")',
      's = """tax\ndef no():\n# """ + tax',
      "t = f'{{tax}} {tax:#x} {d[\"tax\"]}' + r'\\''",
      'u = f"""\n{tax}\n"""',
      "y = tax + \\\n1",
      "z = (\ntax)",
      "@tax\ndef inner(): pass",
      'TABLE = {\n"a": tax,\n"b": (\n1,\n2),\n"c": __import__("c"),\n}',
      'late = import_module(\n"late",\npackage="tax",\n)',
      "from dep import (\ntax,\nother as o,\n)",
      '@tax\ndef documented(a, b=tax):\n """One\n two\n three"""',
    ],
  },
  "a.go": {
    blocks: [
      ["func f() {", "}"],
      ["func (s *S) M(\n\ta int,\n) error {", "}"],
    ],
    statements: [
      "tax(1)",
      "type L struct {\n\tF int\n}",
      "var s = `tax\n}\n// ` + tax",
      "var r = '\"' + tax // tax's",
      'var t = []T{\n{"a", tax},\n{\nA: 1,\n},\n}',
      "var l = `a\nb\nc`",
    ],
  },
};

it.each(Object.keys(PIECES))("tells the same of any %s, however it is indented and its lines end", async (path) => {
  const { blocks, statements } = PIECES[path];
  const isGo = path.endsWith(".go");
  const block = (inner) => fc.tuple(fc.constantFrom(...blocks), fc.array(inner, { minLength: 1, maxLength: 3 }));
  const statement = fc.constantFrom(...statements);
  const item = isGo ? block(statement) : fc.oneof(statement, block(fc.oneof(statement, block(statement))));
  const indents = ["  ", "\t", ...(path.endsWith(".py") ? [] : [""])];
  await fc.assert(
    fc.asyncProperty(
      fc.array(item, { maxLength: 4 }),
      fc.constantFrom(...indents),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
      (items, step, end, hangs) => {
        const write = (piece, indent) => {
          const placed = (text) => indent + (hangs && !/@/.test(text) ? text : text.replaceAll("\n", `\n${indent}`));
          if (typeof piece === "string") return [placed(piece)];
          const [[open, ...close], inner] = piece;
          return [placed(open), ...inner.flatMap((part) => write(part, indent + step)), ...close.map(placed)];
        };
        const lines = [...(isGo ? ["package a"] : []), ...items.flatMap((piece) => write(piece, "")), ""];
        return expectSameFacts(path, lines.join("\n").replaceAll("\n", end));
      },
    ),
    { seed: 5, numRuns: 800 },
  );
});

it.each(Object.keys(PIECES))("gets through a megabyte of anything that never closes in %s", (path) => {
  const openers = [
    "/*",
    "\\`",
    "`${",
    '\\"',
    "=/[",
    "(",
    "):",
    " ",
    "f'{",
    '"""\\',
    "import {",
    "a:\n|",
    "(a)=>",
    "type a =",
    "(a:",
    "\ndef f(",
    "\nfunc f(",
    "out ",
    "\nimport {",
  ];
  for (const opener of openers) {
    const text = `func f() {\ndef f():\n  if (a) {\n    ${opener.repeat(1e6 / opener.length)} {\n`;
    expect(skeleton(path, text)?.text.split("\n").length ?? text.split("\n").length).toBe(text.split("\n").length);
  }
});

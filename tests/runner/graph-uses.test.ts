import * as fc from "fast-check";
import { expect, it } from "vitest";
import { codebase } from "./codebase-support.ts";

/** The lines that `references` gives, as `path:line`, the exact ones and those matched by name apart. */
async function usesOf(ask, question) {
  const found = { exact: [], byName: [] };
  let [list, path] = [[], ""];
  for (const row of (await ask("references", question)).split("\n")) {
    if (/^\[(Uses;|Possible)/.test(row)) list = row.includes("exact") ? found.exact : found.byName;
    else if (/^\d+:/.test(row)) list.push(`${path}:${Number.parseInt(row, 10)}`);
    else path = row;
  }
  return found;
}

/** The lines of `files` that end in `// mark`. */
const marked = (files, mark) =>
  Object.entries(files).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, at) => (line.endsWith(`// ${mark}`) ? `${path}:${at + 1}` : [])),
  );

/** Each offers what is called `own` to other files, and says under which name, if any. */
const EXPORTS = [
  (own) => [`module.exports = { ${own} };`, own],
  (own) => [`module.exports = { ${own}: ${own} };`, own],
  (own, other) => [`module.exports = { ${other}: ${own} };`, other],
  (own) => [`exports.${own} = ${own};`, own],
  (own, other) => [`module.exports.${other} = ${own};`, other],
  (own) => [`module.exports = ${own};`],
];

/** Each takes what `from` offers, and says what it is called then. */
const IMPORTS = [
  (from, name) => [`const { ${name} } = require("${from}");`, name],
  (from, name, other) => [`const { ${name}: ${other} } = require("${from}");`, other],
  (from, name, other) => [`const ${other} = require("${from}").${name};`, other],
  (from, name) => [`const all = require("${from}");\nconst { ${name} } = all;`, name],
  (from, name) => [`const all = require("${from}");\nconst ${name} = all.${name};`, name],
];

const DEFINITIONS = ["function tax() {}", "const tax = () => {};", "class tax {}", "const tax = 5;"];

it("follows a name through any chain of CommonJS modules, and leaves its namesakes alone", async () => {
  const step = fc.tuple(fc.constantFrom(...EXPORTS), fc.constantFrom(...IMPORTS));
  const chain = fc.tuple(fc.constantFrom(...DEFINITIONS), fc.array(step, { minLength: 1, maxLength: 3 }));
  const chains = Array.from(fc.sample(chain, { seed: 5, numRuns: 80 }), ([definition, steps], id) => {
    const texts = [definition];
    let own = "tax";
    for (const [at, [offer, take]] of steps.entries()) {
      const [line, name] = offer(own, `out${at}`);
      const [head, taken] = name
        ? take(`./${at}`, name, `in${at}`)
        : [`const in${at} = require("./${at}");`, `in${at}`];
      texts[at] += `\n${line}`;
      own = taken;
      texts.push(`${head}\nuse(${own}); // use\nuse((${own}) => ${own}); // other`);
    }
    return Object.fromEntries(texts.map((text, at) => [`c${id}/${at}.js`, text]));
  });
  const { ask } = await codebase(Object.assign({}, ...chains));
  for (const [id, files] of chains.entries()) {
    const { exact } = await usesOf(ask, { name: "tax", path: `c${id}/0.js` });
    const lost = marked(files, "use").filter((line) => !exact.includes(line));
    const wrong = exact.filter((line) => marked(files, "other").includes(line) || !line.startsWith(`c${id}/`));
    expect({ files, lost, wrong }).toEqual({ files, lost: [], wrong: [] });
  }
});

it.each([
  [
    "a method of `module.exports`",
    "tax",
    {
      "lib.js": "module.exports = {\n  tax() {},\n};",
      "use.js": 'const { tax } = require("./lib"); // exact\ntax(); // exact',
      "use.mjs": 'import { tax } from "./lib.js"; // exact\ntax(); // exact',
    },
  ],
  [
    "a function that is the whole module",
    "tax",
    {
      "lib.js": "module.exports = function tax() {};",
      "all.js": 'module.exports = { vat: require("./lib") }; // exact',
      "use.js": 'require("./lib")(); // exact\nconst { vat } = require("./all"); // exact\nvat(); // exact',
    },
  ],
  [
    "a dynamic import",
    "tax",
    {
      "lib.ts": "export function tax() {}",
      "use.ts": 'export const { tax } = await import("./lib"); // exact\ntax(); // exact',
      "far.ts": 'import { tax as vat } from "./use"; // exact\nvat(); // exact',
    },
  ],
  [
    "a pattern that renames",
    "tax",
    {
      "lib.ts": "export function tax() {}",
      "use.ts": 'import * as all from "./lib";\nconst { tax: vat } = all; // exact\nvat(); // exact',
    },
  ],
  [
    "what a hook returns",
    "toggle",
    {
      "lib.ts": "export function useThing() {\n  function toggle() {}\n  return { toggle }; // exact\n}",
      "use.ts": 'import { useThing } from "./lib";\nconst { toggle } = useThing(); // exact\ntoggle(); // exact',
    },
  ],
  [
    "a constructor in CommonJS",
    "Pool.constructor",
    {
      "lib.js": "const Pool = class {\n  constructor() {}\n};\nmodule.exports = { Pool };",
      "use.js":
        'const { Pool } = require("./lib");\nnew Pool(); // exact\nclass Big extends Pool {} // exact\n0 instanceof Pool;',
      "loose.js":
        "export const make = (lib) => new lib.Pool(); // by name\nexport const kind = (one) => one.constructor;",
    },
  ],
  [
    "exports that a loop makes",
    "tax",
    {
      "lib.js": "function tax() {}\nfor (const one of [tax]) exports[one.name] = one; // exact\nexports.other = 1;",
      "use.js": 'const { tax } = require("./lib"); // by name\ntax(); // by name',
      "far.js": 'require("./use");\nconst { tax } = require("dependency");\ntax();',
    },
  ],
  [
    "a package that is not built",
    "tax",
    {
      "src/Tax.js": "export function tax() {}",
      "package.json": '{ "name": "shop", "exports": "./build/shop.js" }',
      "use.js": 'import { tax } from "shop"; // by name\ntax(); // by name',
    },
  ],
  [
    "an enum",
    "Level.Debug",
    {
      "lib.ts": "export enum Level {\n  Debug,\n}\nexport const other = { Debug: 1 };",
      "use.ts": 'import { Level, other } from "./lib";\nLevel.Debug; // exact\nother.Debug;',
    },
  ],
  [
    "a parameter that is a property",
    "Cart.store",
    {
      "lib.ts":
        "export class Cart {\n  constructor(\n    public store: string,\n  ) {\n    store.length; // exact\n  }\n}",
      "use.ts": 'import { Cart } from "./lib";\nnew Cart("").store; // exact',
    },
  ],
  [
    "an exported pattern",
    "addTodo",
    {
      "lib.ts": 'import { slice } from "dependency";\nexport const { addTodo } = slice.actions;',
      "use.ts": 'import { addTodo } from "./lib"; // exact\naddTodo(); // exact',
    },
  ],
  [
    "a constant on `exports`",
    "LIMIT",
    { "lib.js": "exports.LIMIT = 10;", "use.js": 'const { LIMIT } = require("./lib"); // exact\nLIMIT + 1; // exact' },
  ],
  [
    "a component and a bundler's alias",
    "tax",
    {
      "src/lib.ts": "export function tax() {}",
      "src/deep/use.ts": 'import { tax } from "@/lib"; // exact',
      "src/App.vue":
        '<script setup>\nimport { tax } from "@/lib"; // by name\n</script>\n<b>{{ tax() }}</b> // by name',
    },
  ],
  [
    "a pattern on an untyped value, for a method",
    "Repo.find",
    {
      "lib.ts": "export class Repo {\n  find() {}\n}",
      "use.ts":
        'import { use } from "dependency";\nconst { find } = use(); // by name\nconst { a, find: b } = use(); // by name\nuse({ a, find });',
      "typed.ts": "export const { find } = [1];",
    },
  ],
  [
    "a pattern on an untyped value, for a function",
    "tax",
    {
      "lib.js": "export function tax() {}",
      "use.js":
        'const { tax } = jest.requireActual("./lib.js"); // by name\ntax(); // by name\nexport const f = (tax) => tax;',
    },
  ],
  [
    "a declared module",
    "tax",
    {
      "lib.d.ts": 'declare module "legacy" {\n  export function tax(): void;\n}',
      "use.ts": 'import { tax } from "legacy"; // exact\ntax(); // exact',
    },
  ],
  [
    "a declaration file beside its JavaScript",
    "Options",
    {
      "lib.js": "export function tax() {}",
      "lib.d.ts": "export interface Options {}",
      "use.ts": 'import type { Options } from "./lib.js"; // exact\nlet all: Options; // exact',
      "use2.js": 'import "./lib.js";',
    },
  ],
  [
    "JavaScript beside its declaration file",
    "tax",
    {
      "lib.js": "export function tax() {}",
      "lib.d.ts": "export function tax(): void; // exact",
      "use.ts": 'import { tax } from "./lib.js"; // exact\ntax(); // exact',
      "far/use.js": 'import { tax } from "../lib.js"; // exact\ntax(); // exact',
    },
  ],
  [
    "scripts that share a name",
    "main",
    { "lib.js": "function main() {}\nmain(); // by name", "b/other.js": "\nfunction main() {} // by name" },
  ],
  [
    "text between JSX tags that begins like a comment",
    "version",
    { "lib.tsx": "export const version = 1;\nexport default (\n  <pre>\n    // {version} // exact\n  </pre>\n);" },
  ],
])("finds the uses through %s", async (_how, name, files) => {
  const { ask } = await codebase(files);
  const { exact, byName } = await usesOf(ask, { name, path: Object.keys(files)[name === "Options" ? 1 : 0] });
  expect({ exact: exact.sort(), byName: byName.sort() }).toEqual({
    exact: marked(files, "exact").sort(),
    byName: marked(files, "by name").sort(),
  });
});

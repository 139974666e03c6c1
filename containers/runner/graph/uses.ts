import { setImmediate } from "node:timers/promises";
import type { Tree } from "../codebase/tree.ts";
import type { Language } from "../syntax/parse.ts";
import { checkedUses } from "./checked-uses.ts";
import { isScript, withCompiler } from "./compiler.ts";
import type { Definition } from "./definitions.ts";
import type { Graph } from "./graph.ts";
import { LANGUAGES, languageIn } from "./languages.ts";
import { mayHave } from "./sketch.ts";
import { isAccess, linesAt, offsetsOf } from "./words.ts";

/** Lines by file. */
export type Places = Map<string, number[]>;

export interface Uses {
  /** Confirmed by the type checker. Absent where it was not asked. */
  exact?: Places;
  /** Where the name stands and nothing says what it refers to. */
  byName: Places;
}

/** Where a name stands in code, in files of any language. */
export interface Naming {
  all: Places;
  /** As in `value.name`. */
  accesses: Places;
}

const FILES_PER_PAUSE = 250;

const familyOf = (path: string): unknown => LANGUAGES[languageIn(path) as Language].imports;

/** Pauses often, so that the compiler is sent its next question and works meanwhile. */
async function placesNaming(graph: Graph, name: string, definitions: Definition[]): Promise<Naming> {
  const families = new Set(definitions.map(({ path }) => familyOf(path)));
  const mayHaveName = mayHave(name);
  const named: Naming = { all: new Map(), accesses: new Map() };
  let seen = 0;
  for (const [path, { code, sketch }] of graph.files) {
    if (seen++ % FILES_PER_PAUSE === 0) await setImmediate();
    if (!mayHaveName(sketch) || (families.size > 0 && !families.has(familyOf(path)))) continue;
    const offsets = offsetsOf(name, code);
    const lines = linesAt(offsets, code);
    const accesses = lines.filter((_, at) => isAccess(offsets[at] ?? 0, code));
    if (lines.length > 0) named.all.set(path, [...new Set(lines)]);
    if (accesses.length > 0) named.accesses.set(path, accesses);
  }
  return named;
}

/** What stands where it is used: `Cart` for the constructor of Cart, and `iterator` for `[Symbol.iterator]`. */
function wordFor(name: string, definitions: Definition[]): string {
  const [owner, ...others] = new Set(definitions.map(({ symbol }) => symbol.owner));
  const isMethod = definitions.every(({ symbol }) => symbol.kind === "method");
  const constructs = name === "__init__" || (isMethod && /^(constructor|__construct)$/.test(name));
  if (constructs && owner && others.length === 0) return owner;
  return /^\[.*?([\w$]+)\]$/.exec(name)?.[1] ?? name.replace(/^#/, "");
}

export async function usesOf(tree: Tree, graph: Graph, name: string, definitions: Definition[]): Promise<Uses> {
  const word = wordFor(name, definitions);
  const named = placesNaming(graph, word, definitions);
  // The checker cannot search for a computed name.
  const scripts = definitions.filter(({ path }) => isScript(path) && !name.startsWith("["));
  const question = { name: name === "constructor" ? word : name, definitions: scripts, named };
  const checked =
    scripts.length > 0 && (await withCompiler(tree, graph, (compiled) => checkedUses(compiled, question)));
  const uses = checked || { byName: (await named).all };
  for (const { path, symbol } of definitions) {
    for (const places of [uses.exact, uses.byName]) {
      const lines = places?.get(path)?.filter((line) => line !== symbol.line) ?? [];
      if (lines.length > 0) places?.set(path, lines);
      else places?.delete(path);
    }
  }
  return uses;
}

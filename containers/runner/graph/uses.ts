import { setImmediate } from "node:timers/promises";
import type { Tree } from "../codebase/tree.ts";
import type { Language } from "../syntax/parse.ts";
import { checkedUses } from "./checked-uses.ts";
import { isScript, withCompiler } from "./compiler.ts";
import { type Definition, symbolsWhere } from "./definitions.ts";
import type { CodeSymbol } from "./extract.ts";
import { type Graph, qualified } from "./graph.ts";
import { declarationsOf } from "./imports/javascript.ts";
import { isModule } from "./islands.ts";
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
  /** Where it is taken from a value. */
  accesses: Places;
}

export interface Question {
  graph: Graph;
  /** As it stands where it is used. */
  name: string;
  definitions: Definition[];
  named: Promise<Naming>;
}

const FILES_PER_PAUSE = 250;
const DECLARATIONS = /\.d\.([cm]?)ts$/;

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

/** What `a.js` defines, TypeScript knows only as `a.d.ts` declares it, and the other way round. */
function withTwins(graph: Graph, definitions: Definition[]): Definition[] {
  const twins = definitions.flatMap(({ path, symbol }) => {
    const twin = DECLARATIONS.test(path) ? path.replace(DECLARATIONS, ".$1js") : declarationsOf(path);
    return graph.files.has(twin) && twin !== path
      ? symbolsWhere(graph, (other) => qualified(other) === qualified(symbol), twin)
      : [];
  });
  return [...new Map([...definitions, ...twins].map((one) => [`${one.symbol.line} ${one.path}`, one])).values()];
}

/** Scripts without imports or exports share one scope, where the checker takes two of a name for one. */
function clashes(graph: Graph, { path, symbol }: Definition): boolean {
  const isLoose = (file: string): boolean =>
    isScript(file) && !DECLARATIONS.test(file) && !isModule(file, graph.files.get(file)?.code ?? "");
  if (!isLoose(path)) return false;
  const isRival = ({ name, owner, kind }: CodeSymbol): boolean =>
    !owner && name === (symbol.owner ?? symbol.name) && /function|class|variable/.test(kind);
  return symbolsWhere(graph, isRival).some((rival) => rival.path !== path && isLoose(rival.path));
}

export async function usesOf(tree: Tree, graph: Graph, name: string, definitions: Definition[]): Promise<Uses> {
  const word = wordFor(name, definitions);
  const named = placesNaming(graph, word, definitions);
  // The checker cannot search for a computed name.
  const scripts = definitions.filter(({ path }) => isScript(path) && !name.startsWith("["));
  const question = { graph, name: name === "constructor" ? word : name, definitions: withTwins(graph, scripts), named };
  const isClear = scripts.length > 0 && !scripts.some((definition) => clashes(graph, definition));
  const checked = isClear && (await withCompiler(tree, graph, (compiled) => checkedUses(compiled, question)));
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

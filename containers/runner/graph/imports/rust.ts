import { basename, dirname } from "node:path/posix";
import { parse as parseToml } from "smol-toml";
import type { Node } from "web-tree-sitter";
import * as z from "zod";
import { ancestors, type ImportRules, manifestsNamed, under } from "./layout.ts";

const Cargo = z.object({
  package: z.object({ name: z.string() }),
  lib: z.object({ name: z.string().optional(), path: z.string().optional() }).optional(),
});

/** Files whose submodules lie beside them, not in a folder of their own name. */
const OWNS_FOLDER = /(^|\/)((mod|lib|main|build)|(tests|examples|benches|bin)\/[^/]+)\.rs$/;

/** A path directly under one of these is only a piece of the path that counts. */
const HOLDS_PIECES = /^(scoped_(type_)?identifier|scoped_use_list|use_(list|as_clause|wildcard))$/;

/** `a::{b, c::d}` is `a::b` and `a::c::d`. */
function pathsIn(node: Node): string[] {
  if (node.type === "use_list") return node.namedChildren.flatMap(pathsIn);
  const path = node.childForFieldName("path")?.text;
  const list = node.childForFieldName("list");
  if (list) return pathsIn(list).map((rest) => (path ? `${path}::${rest}` : rest));
  return [(node.type === "use_as_clause" && path) || node.text];
}

function inlineModulesAround({ parent }: Node): string[] {
  if (!parent) return [];
  const name = parent.type === "mod_item" && parent.childForFieldName("name")?.text;
  return [...inlineModulesAround(parent), ...(name ? [name] : [])];
}

function specifiers(node: Node): string[] {
  if (node.type === "mod_item") {
    const file = /^#\[path\s*=\s*"(.+)"/.exec(node.previousNamedSibling?.text ?? "")?.[1];
    return [
      file ? `./${file}` : ["self", ...inlineModulesAround(node), node.childForFieldName("name")?.text].join("::"),
    ];
  }
  if (HOLDS_PIECES.test(node.parent?.type ?? "")) return [];
  // A macro's arguments are not parsed, and `assert!(my_crate::f())` may be all that a test says.
  const paths = node.type === "token_tree" ? (node.text.match(/\b\w+(::\w+)+/g) ?? []) : pathsIn(node);
  return paths
    .map((path) => path.replace(/^::/, ""))
    .filter((path) => /^[a-z_]/.test(path))
    .map((path) => (/^(self|super)\b/.test(path) ? ["self", ...inlineModulesAround(node), path].join("::") : path));
}

function crateIn(folder: string, manifest: string): [name: string, root: string][] {
  try {
    const cargo = Cargo.parse(parseToml(manifest));
    return [
      [cargo.lib?.name ?? cargo.package.name.replaceAll("-", "_"), under(folder, cargo.lib?.path ?? "src/lib.rs")],
    ];
  } catch {
    // A workspace's manifest, or a broken one, names no crate.
    return [];
  }
}

export const rust: ImportRules = {
  specifiers,

  resolver(layout) {
    const crates = new Map(manifestsNamed(layout, "Cargo.toml").flatMap(([folder, text]) => crateIn(folder, text)));
    const libraries = new Set(crates.values());
    const existing = (names: string[]): string[] => names.filter((name) => layout.paths.has(name));
    const rootsIn = (folder: string): string[] => existing([under(folder, "lib.rs"), under(folder, "main.rs")]);
    const folderOf = (file: string): string =>
      OWNS_FOLDER.test(file) || libraries.has(file) ? dirname(file) : under(dirname(file), basename(file, ".rs"));

    /** The file of the deepest module along `parts`. */
    function descend(folder: string, parts: string[]): string[] {
      const target = under(folder, ...parts.map((part) => (part === "super" ? ".." : part === "self" ? "." : part)));
      const found = [...existing([`${target}.rs`, under(target, "mod.rs")]), ...rootsIn(target)];
      return found.length > 0 || parts.length === 0 ? found : descend(folder, parts.slice(0, -1));
    }

    return (specifier, from) => {
      if (specifier.startsWith("./")) return existing([under(dirname(from), specifier)]);
      const [first = "", ...rest] = specifier.split("::");
      if (first === "crate") return descend(ancestors(from).find((at) => rootsIn(at)[0]) ?? dirname(from), rest);
      const library = crates.get(first);
      if (library) return [...descend(dirname(library), rest), ...existing([library])];
      const child = under(folderOf(from), first);
      const isLocal = first === "self" || existing([`${child}.rs`, `${child}/mod.rs`]).length > 0;
      return isLocal ? descend(folderOf(from), [first, ...rest]) : [];
    };
  },
};

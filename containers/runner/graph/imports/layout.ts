import { dirname, join } from "node:path/posix";
import type { Node } from "web-tree-sitter";

/** What resolving an import may look at. Nothing else of the tree, and nothing outside it, is ever read. */
export interface Layout {
  paths: ReadonlySet<string>;
  /** The text of each package.json, tsconfig, go.mod, Cargo.toml and composer.json, by path. */
  manifests: ReadonlyMap<string, string>;
}

/** An import whose target is computed at run time, and so could be any file. */
export const COMPUTED = "*";

export interface ImportRules {
  /** What a node captured as `@import` names. */
  specifiers(node: Node): string[];
  /** Specifiers that a file has without writing them. */
  implicit?: string[];
  /** The files that `specifier` loads; none when it is outside the repository. */
  resolver(layout: Layout): (specifier: string, from: string) => string[];
}

/** `join`, with the root as "." and never a trailing slash. */
export const under = (...parts: string[]): string => join(...parts).replace(/(?<=.)\/$/, "");

/** The folders that hold `path`, nearest first, ending with ".". */
export function ancestors(path: string): string[] {
  const folder = dirname(path);
  return folder === "." ? [folder] : [folder, ...ancestors(folder)];
}

/** The manifests called `name`, each with its folder. */
export function manifestsNamed(layout: Layout, name: string): [folder: string, text: string][] {
  return [...layout.manifests].flatMap(([path, text]) =>
    path === name || path.endsWith(`/${name}`) ? [[dirname(path), text] as [string, string]] : [],
  );
}

export const unquote = (literal: string): string => literal.replace(/^["'`]|["'`]$/g, "");

// Vue, Svelte and Astro files: markup with blocks of script in it.
import { lineBreaksOf } from "./prose.ts";

export const isComponent = (path: string): boolean => /\.(vue|svelte|astro)$/.test(path);

/** `script` and `template` have every line in its place. */
export interface Component {
  script: string;
  /** That of a file which could hold `script`. */
  extension: ".ts" | ".tsx";
  /** Without comments and styles. */
  template: string;
  /** What the markup loads: a block's `src`, or an `import()` in the template. */
  imports: string[];
}

const FRONT_MATTER = /^(\s*---)(.*?\n)---/s;
/** An attribute can hold a `>`, as in `generic="T extends Map<K, V>"`. What is never closed runs to the end. */
const BLOCK = /<!--.*?(?:-->|$)|<(script|style)(?=[\s>])((?:"[^"]*"|'[^']*'|[^>])*?)(?:\/>|$|>(.*?)(?:<\/\1\s*>|$))/gs;
const IS_DATA = /\stype=["']?(?!module|[\w/]*(?:script|babel|partytown))\w/;
const LOADED = /<(?:script|template)\s(?:[^<>]{0,200}\s)?src=["']([^"'\n]+)|\bimport\(\s*["']([^"'\n]+)/g;

export function componentOf(path: string, text: string): Component {
  const [front = "", fence = "", matter = ""] = (path.endsWith(".astro") && FRONT_MATTER.exec(text)) || [];
  const markup = text.slice(front.length);
  let [script, template, tags, at] = [lineBreaksOf(fence) + matter, lineBreaksOf(front), "", 0];
  for (const { 0: block, 1: tag, 2: attributes = "", 3: body = "", index } of markup.matchAll(BLOCK)) {
    const before = markup.slice(at, index);
    const isCode = tag === "script" && !IS_DATA.test(attributes);
    const kept = isCode ? `${lineBreaksOf(attributes)};${body}` : "";
    script += lineBreaksOf(before) + kept + lineBreaksOf(block).slice(lineBreaksOf(kept).length);
    template += `${before} ${lineBreaksOf(block)}`;
    if (isCode) tags += `<script${attributes}>`;
    at = index + block.length;
  }
  template += markup.slice(at);
  return {
    script: script + lineBreaksOf(markup.slice(at)),
    extension: /\slang=["']?[jt]sx/.test(tags) ? ".tsx" : ".ts",
    template,
    imports: Array.from((tags + template).matchAll(LOADED), ([, source, imported]) => source ?? (imported as string)),
  };
}

import { shortHash } from "../hash.ts";

/** Marks a break between words that is not shown. */
const BREAK = "\u200b";

/** The tokenizer splits only at spaces and punctuation. This also splits the scripts that have no spaces. */
export const withBreaks = (text: string): string =>
  text
    .toWellFormed()
    .replaceAll("\0", " ")
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, `${BREAK}$&${BREAK}`);

export const withoutBreaks = (text: string): string => text.replaceAll(BREAK, "");

/** The words within `camelCase` names, so that "tax" finds `withTax`. */
export const partsOf = (text: string): string =>
  [...new Set(text.match(/[\p{L}\p{N}]+/gu))]
    .map((word) => word.split(/(?<=\p{Ll})(?=\p{Lu})/u))
    .flatMap((parts) => (parts.length > 1 ? parts : []))
    .join(" ");

/** One token for a filter within a tenant. The last digit keeps the stemmer off it. */
export const facet = (tenant: string, ...filter: string[]): string => `${shortHash([tenant, ...filter])}0`;

/** Quoted, so that nothing in it is query syntax. */
const phrase = (text: string): string => `"${withBreaks(text).replaceAll('"', '""')}"`;

/** A full-text query for rows that have every one of `facets`, and all or any of `terms`. */
export function matching(facets: string[], terms: string[], join: "AND" | "OR"): string {
  const text = terms.length ? ` AND {text parts} : (${terms.map(phrase).join(` ${join} `)})` : "";
  return `facets : (${facets.map(phrase).join(" AND ")})${text}`;
}

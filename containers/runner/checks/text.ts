import { stripVTControlCharacters } from "node:util";

/** One shell word, whatever `text` holds. */
export const quote = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** Plain text of about `limit` characters at most. Tools sum up at the end, so by default most is kept from there. */
export function shorten(output: string, limit: number, headShare = 0.2): string {
  const text = stripVTControlCharacters(output).trim();
  if (text.length <= limit) return text;
  const head = Math.floor(limit * headShare);
  return `${text.slice(0, head)}\n[${text.length - limit} characters left out]\n${text.slice(head - limit)}`;
}

export function listed(items: string[], most: number): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

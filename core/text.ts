/** `text` cut to `maxChars`, saying how much is missing. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars).toWellFormed()}… (${text.length - maxChars} more characters)`;
}

/** The first line, short enough for a title. */
export function headline(text: string, maxChars = 72): string {
  const line = text.trim().split(/\r?\n/, 1)[0] ?? "";
  return line.length <= maxChars ? line : `${line.slice(0, maxChars - 1).toWellFormed()}…`;
}

export const bullets = (items: readonly string[]): string => items.map((item) => `- ${item}`).join("\n");

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const dollars = (usd: number): string => `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

/** Quotes text to a model as data. The text cannot close its own tag. Nothing is sent for empty text. */
export function tagged(tag: string, text: string | null | undefined): string {
  return text?.trim() ? `<${tag}>\n${text.replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>` : "";
}

export const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

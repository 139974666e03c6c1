/** Names can also have any of the letters that begin at U+00AA. */
const BELOW_LETTERS = Uint8Array.from({ length: 0xaa }, (_, unit) => Number(/[\w$]/.test(String.fromCharCode(unit))));

export const isWordPart = (unit: number): boolean => unit >= BELOW_LETTERS.length || BELOW_LETTERS[unit] === 1;

/** Where `name` stands in `text` as a whole word. */
export function offsetsOf(name: string, text: string): number[] {
  const found: number[] = [];
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + name.length)) {
    if (!isWordPart(text.charCodeAt(at - 1)) && !isWordPart(text.charCodeAt(at + name.length))) found.push(at);
  }
  return found;
}

/** Whether what stands at `offset` is taken from a value, as in `value.name` or `const { name } = value`. */
export function isAccess(offset: number, text: string): boolean {
  let at = offset - 1;
  while (text.charCodeAt(at) <= 32) at--;
  if (text[at] !== "{" && text[at] !== ",") return text[at] === "." && text[at - 1] !== ".";
  const before = text.slice(Math.max(0, at - 300), at + 1);
  const brace = before.lastIndexOf("{");
  return brace > before.lastIndexOf("}") && /\b(const|let|var)\s?$/.test(before.slice(Math.max(0, brace - 7), brace));
}

/** The line of each of these ascending offsets. Only a line feed ends a line. */
export function linesAt(offsets: number[], text: string): number[] {
  let line = 1;
  let end = offsets.length > 0 ? text.indexOf("\n") : -1;
  return offsets.map((offset) => {
    for (; end >= 0 && end < offset; line++) end = text.indexOf("\n", end + 1);
    return line;
  });
}

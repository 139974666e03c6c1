// A sketch is a Bloom filter of a text's words. It is a string of the characters from `@` on, which JSON keeps short.
import { isWordPart } from "./words.ts";

const BITS_PER_CHARACTER = 6;
const TEXT_PER_CHARACTER = 24;

/** Where the words of `text` fall in a sketch of this length. */
function eachBit(text: string, length: number, use: (place: number, bit: number) => void): void {
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const unit = at < text.length ? text.charCodeAt(at) : 0;
    if (isWordPart(unit)) hash = (Math.imul(hash, 31) + unit) & 0x3fffffff;
    else if (hash > 0) {
      use((hash >> 3) % length, 1 << (hash % BITS_PER_CHARACTER));
      hash = 0;
    }
  }
}

export function sketchOf(text: string): string {
  const bytes = Buffer.alloc(Math.ceil(text.length / TEXT_PER_CHARACTER), "@");
  eachBit(text, bytes.length, (place, bit) => {
    bytes[place] = (bytes[place] ?? 0) | bit;
  });
  return bytes.toString("latin1");
}

/** True for every text that has `name`, and for few others. */
export function mayHave(sketch: string, name: string): boolean {
  let may = true;
  eachBit(name, sketch.length, (place, bit) => {
    may &&= (sketch.charCodeAt(place) & bit) > 0;
  });
  return may;
}

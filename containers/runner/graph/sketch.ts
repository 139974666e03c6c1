// A sketch is a Bloom filter of a text's words. It is a string of the characters from `@` on, which JSON keeps short.
import { isWordPart } from "./words.ts";

const BITS_PER_CHARACTER = 6;
const TEXT_PER_CHARACTER = 24;

function eachHash(text: string, use: (hash: number) => void): void {
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const unit = at < text.length ? text.charCodeAt(at) : 0;
    if (isWordPart(unit)) hash = (Math.imul(hash, 31) + unit) & 0x3fffffff;
    else if (hash > 0) {
      use(hash);
      hash = 0;
    }
  }
}

const placeOf = (hash: number, length: number): number => (hash >> 3) % length;
const bitOf = (hash: number): number => 1 << (hash % BITS_PER_CHARACTER);

export function sketchOf(text: string): string {
  const bytes = Buffer.alloc(Math.ceil(text.length / TEXT_PER_CHARACTER), "@");
  eachHash(text, (hash) => {
    const place = placeOf(hash, bytes.length);
    bytes[place] = (bytes[place] ?? 0) | bitOf(hash);
  });
  return bytes.toString("latin1");
}

/** A test that the sketch of every text with `name` passes, and few others do. */
export function mayHave(name: string): (sketch: string) => boolean {
  const hashes: number[] = [];
  eachHash(name, (hash) => hashes.push(hash));
  return (sketch) => hashes.every((hash) => sketch.charCodeAt(placeOf(hash, sketch.length)) & bitOf(hash));
}

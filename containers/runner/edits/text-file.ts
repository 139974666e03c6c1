import { isUtf8 } from "node:buffer";
import { diffArrays } from "diff";

/** An edit that cannot be made. The message says why, and what to send instead. */
export class Refusal extends Error {}

const BOM = "\ufeff";
const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /[\udc80-\udcff]/gu;
const MULTI_BYTE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Bytes that are not UTF-8 become lone surrogates, which no real text holds, so they come back unchanged. */
function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(MULTI_BYTE, (sequence) => {
    const part = Buffer.from(sequence, "latin1");
    return isUtf8(part) ? part.toString() : String.fromCharCode(...[...part].map((byte) => ESCAPE_BASE + byte));
  });
}

function encode(text: string): Buffer {
  const parts = text.split(/([\udc80-\udcff]+)/u);
  return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 ? "latin1" : "utf8")));
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** A file's text as an edit sees it, with every line end as `\n` and no byte-order mark, tied to its real bytes. */
export class TextFile {
  readonly #bom: string;
  readonly #raw: string;
  /** Undefined for a file of less than a line, which has no style yet. */
  readonly #lineEnd?: string;
  readonly #text: string;

  constructor(bytes: Buffer) {
    const decoded = decode(bytes);
    this.#bom = decoded.startsWith(BOM) ? BOM : "";
    this.#raw = decoded.slice(this.#bom.length);
    const count = (end: string): number => this.#raw.split(end).length - 1;
    const feeds = count("\n");
    if (feeds > 0) this.#lineEnd = count("\r\n") * 2 > feeds ? "\r\n" : "\n";
    else if (this.#raw.includes("\r")) this.#lineEnd = "\r";
    this.#text = this.#unify(this.#raw);
  }

  normalise(text: string): string {
    return this.#unify(text.startsWith(BOM) ? text.slice(1) : text);
  }

  /** A byte that is not UTF-8 reaches a reader as Latin-1 or as U+FFFD. `sample` shows which this one saw. */
  viewFor(sample: string): string {
    const lossy = sample.includes("\ufffd");
    return this.#text.replace(ESCAPED_BYTE, (byte) =>
      lossy ? "\ufffd" : String.fromCharCode(byte.charCodeAt(0) - ESCAPE_BASE),
    );
  }

  /** Replaces `before`, which the view holds at `start`. What `after` merely repeats keeps the bytes that it has. */
  splice(start: number, before: string, after: string): Buffer {
    const pieces = [this.#bom];
    let position = 0;
    const pass = (length: number): string => {
      const from = position;
      for (let left = length; left > 0; left--) position += this.#raw.startsWith("\r\n", position) ? 2 : 1;
      return this.#raw.slice(from, position);
    };
    pieces.push(pass(start));
    for (const { kept, removed, added } of steps(before, after)) {
      pieces.push(pass(kept));
      pass(removed);
      if (added) pieces.push(this.#inStyle(added));
    }
    return encode(pieces.join("") + this.#raw.slice(position));
  }

  #unify(text: string): string {
    if (!this.#lineEnd) return text;
    return text.replace(this.#lineEnd === "\r" ? /\r\n?/g : /\r\n/g, "\n");
  }

  #inStyle(added: string): string {
    const text = added.replaceAll("\n", this.#lineEnd ?? "\n");
    if (!/\P{ASCII}/u.test(text) || this.#raw.isWellFormed()) return text;
    const hasUtf8 = this.#bom !== "" || /[^\p{ASCII}\p{Surrogate}]/u.test(this.#raw);
    return text.replace(/\P{ASCII}/gu, (character) => {
      const code = character.charCodeAt(0);
      if (character === "\ufffd") {
        throw new Refusal("is not UTF-8, and \ufffd stands for a byte of it. Edit around that character, in two edits");
      }
      if (hasUtf8) return character;
      if (code >= 0xa0 && code <= 0xff) return String.fromCharCode(ESCAPE_BASE + code);
      throw new Refusal(`is in a legacy 8-bit encoding, which may not have "${character}". Use ASCII or an escape`);
    });
  }
}

interface Step {
  kept: number;
  removed: number;
  added: string;
}

function steps(before: string, after: string): Step[] {
  const parts = diffArrays(linesOf(before), linesOf(after), { maxEditLength: 1000 });
  if (!parts) return narrowed(before, after);
  const result: Step[] = [];
  let [removed, added] = ["", ""];
  for (const part of parts) {
    const text = part.value.join("");
    if (part.removed) removed += text;
    else if (part.added) added += text;
    else {
      result.push(...narrowed(removed, added), { kept: text.length, removed: 0, added: "" });
      [removed, added] = ["", ""];
    }
  }
  return [...result, ...narrowed(removed, added)];
}

function narrowed(before: string, after: string): Step[] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    { kept: head, removed: before.length - head - tail, added: after.slice(head, after.length - tail) },
    { kept: tail, removed: 0, added: "" },
  ];
}

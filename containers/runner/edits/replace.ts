import { clip } from "#core/text.ts";
import { Refusal, TextFile } from "./text-file.ts";

const HINT_LINES = 12;

export function replaceAll(bytes: Buffer, content: string): Buffer {
  if (bytes.length === 0) return Buffer.from(content);
  const file = new TextFile(bytes);
  return file.splice(0, file.viewFor(content), file.normalise(content));
}

export function replaceOnce(bytes: Buffer, oldText: string, newText: string): Buffer {
  const file = new TextFile(bytes);
  const [before, after] = [file.normalise(oldText), file.normalise(newText)];
  if (before === "") throw new Refusal("has an empty old_text. Quote the text to replace, or send `content`");
  if (before === after) throw new Refusal("has the same old_text and new_text, so nothing would change");
  const view = file.viewFor(before);
  const starts = [];
  for (let at = view.indexOf(before); at >= 0 && starts.length < 6; at = view.indexOf(before, at + 1)) starts.push(at);
  const [start, second] = starts;
  if (start === undefined) throw new Refusal(`does not hold old_text. ${nearestLines(view, before)}`);
  if (second !== undefined) {
    const lines = starts.map((at) => view.slice(0, at).split("\n").length).join(", ");
    throw new Refusal(`holds old_text more than once, at lines ${lines}. Add the lines around it until it is unique`);
  }
  return file.splice(start, before, after);
}

const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_]+|[^\s\p{L}\p{N}_]/gu) ?? [];

/** The stretch of the file that shares most words with `wanted`, line for line, so that a re-read is not needed. */
function nearestLines(text: string, wanted: string): string {
  const lines = text.split("\n");
  const probes = wanted
    .replace(/^\s*\n|\s+$/g, "")
    .split("\n")
    .slice(0, 40)
    .map((line) => new Set(wordsOf(line)));
  const scores = new Float64Array(lines.length);
  lines.forEach((line, index) => {
    const words = [...new Set(wordsOf(line.slice(0, 400)))];
    probes.forEach((probe, offset) => {
      const shared = words.filter((word) => probe.has(word)).length;
      if (shared === 0 || index < offset) return;
      scores[index - offset] = (scores[index - offset] ?? 0) + shared / (words.length + probe.size - shared);
    });
  });
  const best = scores.reduce((top, score, index) => (score > (scores[top] ?? 0) ? index : top), 0);
  if ((scores[best] ?? 0) < probes.length / 5) return "Nothing in it is close. Read the file again";
  const shown = lines.slice(best, best + Math.min(probes.length + 1, HINT_LINES)).map((line) => clip(line, 200));
  return `It must match exactly, spaces included. The nearest text, from line ${best + 1}:\n${shown.join("\n")}\n`;
}

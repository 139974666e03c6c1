import { normalizeTokens, Prism } from "prism-react-renderer";
import type { ReactNode } from "react";
import type { Line } from "./parse.ts";

/** Endings that are not also a grammar's name. Languages with no grammar here take their nearest relative's. */
const GRAMMARS: Record<string, string> = {
  ...{ mjs: "js", cjs: "js", mts: "ts", cts: "ts", jsonc: "json", scss: "css", vue: "html", svelte: "html" },
  ...{ rs: "rust", h: "c", cc: "cpp", hpp: "cpp", java: "clike", cs: "clike", php: "clike" },
};

/** A minified line would take seconds to colour, and gain nothing. */
const MAX_LINE_CHARS = 2000;

/** Each line's text in colours. The old and the new side are read apart, since together they are not a program. */
export function highlight(path: string, lines: Line[]): Map<Line, ReactNode> {
  const ending = path.split(".").at(-1)?.toLowerCase() ?? "";
  const grammar = Prism.languages[GRAMMARS[ending] ?? ending];
  const coloured = new Map<Line, ReactNode>();
  if (typeof grammar !== "object") return coloured;
  for (const number of ["before", "after"] as const) {
    const side = lines.filter((line) => line[number] !== undefined && line.text.length <= MAX_LINE_CHARS);
    const tokens = normalizeTokens(Prism.tokenize(side.map(({ text }) => text).join("\n"), grammar));
    for (const [index, line] of side.entries()) {
      const parts = [...(tokens[index] ?? []).entries()].map(([place, { types, content, empty }]) => (
        <span key={place} data-token={types.at(-1)}>
          {empty ? "" : content}
        </span>
      ));
      coloured.set(line, parts);
    }
  }
  return coloured;
}

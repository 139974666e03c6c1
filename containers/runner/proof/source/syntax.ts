import type { TreeCursor } from "web-tree-sitter";
import { languageOf, withTree } from "../../syntax/parse.ts";

/** A syntax node that outlives its parse, without what a formatter may change: comments, separators, brackets. */
export interface Syntax {
  type: string;
  field: string | undefined;
  start: number;
  end: number;
  line: number;
  text: string;
  children: Syntax[];
  parent?: Syntax;
}

export interface Source {
  root: Syntax;
  comments: { line: number; text: string }[];
  /** False when the grammar could not read all of it. */
  whole: boolean;
}

const PUNCTUATION = new Set([";", ",", "(", ")", "{", "}", "[", "]", "\n", "empty_statement", "line_continuation"]);
const WRAPPERS = new Set(["parenthesized_expression", "required_parameter", "literal_element"]);
const LARGEST_SOURCE_CHARS = 1_000_000;

export const isString = ({ type }: Syntax): boolean => /^(template_)?string$|string_literal$/.test(type);
export const isNumber = ({ type }: Syntax): boolean =>
  /^(number|integer|float|(int|integer|float)_literal)$/.test(type);
export const isName = ({ type }: Syntax): boolean => /identifier(_pattern)?$/.test(type) && !type.startsWith("scoped");
export const isCall = ({ type }: Syntax): boolean => /^(call|call_expression|macro_invocation)$/.test(type);
export const isFunction = ({ type }: Syntax): boolean =>
  /^(arrow_function|lambda|func_literal|closure_expression|(generator_)?function(_\w+)?|method_\w+)$/.test(type) &&
  type !== "function_type";

export const field = (node: Syntax | undefined, name: string): Syntax | undefined =>
  node?.children.find((child) => child.field === name);

/** What a call calls, without white space: `t.assert.equal`. Empty for any other node. */
/** `t["throws"]` reads as `t.throws`. */
export const calleeOf = (node: Syntax): string =>
  isCall(node) ? (node.children[0]?.text.replace(/\s/g, "").replace(/\[(["'`])([\w$]+)\1\]/g, ".$2") ?? "") : "";
export const argumentsOf = (node: Syntax): Syntax[] => (node.children.at(-1) as Syntax).children;

export const unquoted = (node: Syntax): string =>
  isString(node) ? node.text.replace(/^\w*("""|'''|["'`])(.*)\1$/s, "$2").replace(/\\(["'`])/g, "$1") : node.text;

/** `node` and all below it, in source order, not looking inside the nodes that `stop` picks. */
export function walk(node: Syntax, stop?: (node: Syntax) => boolean, found: Syntax[] = []): Syntax[] {
  found.push(node);
  if (!stop?.(node)) for (const child of node.children) walk(child, stop, found);
  return found;
}

export const ancestors = ({ parent }: Syntax): Syntax[] => (parent ? [parent, ...ancestors(parent)] : []);

/** Equal for two nodes that differ only in layout. */
export function shapeOf(node: Syntax): string {
  if (isString(node)) return `${/^\w*/.exec(node.text)}${JSON.stringify(unquoted(node).replaceAll("\r\n", "\n"))}`;
  if (node.children.length > 0) return `${node.type}(${node.children.map(shapeOf).join(" ")})`;
  return /^[\s(){}[\],;]*$/.test(node.text) ? `${node.type}()` : node.text.trim();
}

const isDocstring = (node: Syntax): boolean =>
  node.type === "expression_statement" && /^r?("""|''')/.test(node.text) && node.children.every(isString);

function group(type: string, children: Syntax[], text: string): Syntax {
  const [first, last] = [children[0] as Syntax, children.at(-1) as Syntax];
  const node = { ...first, type, field: undefined, end: last.end, text: text.slice(first.start, last.end), children };
  for (const child of children) child.parent = node;
  return node;
}

function convert(cursor: TreeCursor, text: string, comments: Source["comments"]): Syntax {
  const { nodeType: type, startIndex: start, endIndex: end } = cursor;
  const node: Syntax = {
    type,
    field: cursor.currentFieldName ?? undefined,
    start,
    end,
    line: cursor.startPosition.row + 1,
    text: text.slice(start, end),
    children: [],
  };
  // Rust's attributes are siblings of their item; here they travel with it, as Python's decorators do.
  let attributes: Syntax[] = [];
  if (cursor.gotoFirstChild()) {
    do {
      if (PUNCTUATION.has(cursor.nodeType)) continue;
      const child = convert(cursor, text, comments);
      if (child.type.endsWith("comment") && !child.text.startsWith("//go:")) comments.push(child);
      else if (child.type === "attribute_item") attributes.push(child);
      else if (child.field === "parameter") node.children.push(group("formal_parameters", [child], text));
      else if (attributes.length > 0) {
        node.children.push(group("decorated_definition", [...attributes, child], text));
        attributes = [];
      } else if (!isDocstring(child)) node.children.push(child);
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }
  node.children.push(...attributes);
  if (WRAPPERS.has(type) && node.children.length === 1) {
    return Object.assign(node.children[0] as Syntax, { field: node.field ?? node.children[0]?.field });
  }
  for (const child of node.children) child.parent = node;
  return node;
}

export async function parseSource(path: string, text: string): Promise<Source | undefined> {
  const language = languageOf(path);
  if (!language || language === "php" || text.length > LARGEST_SOURCE_CHARS) return undefined;
  return withTree(path, text, (tree) => {
    const comments: Source["comments"] = [];
    const cursor = tree.walk();
    try {
      return { root: convert(cursor, text, comments), comments, whole: !tree.rootNode.hasError };
    } finally {
      cursor.delete();
    }
  });
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** `text` with these ranges, which do not overlap, replaced. */
export const spliced = (text: string, splices: Splice[]): string =>
  splices
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((result, splice) => result.slice(0, splice.start) + splice.text + result.slice(splice.end), text);

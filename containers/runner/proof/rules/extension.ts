import { isInAssertion } from "../source/outline.ts";
import { ancestors, calleeOf, isNumber, isString, type Syntax, shapeOf } from "../source/syntax.ts";

export interface Insertion {
  node: Syntax;
  /** The old list that it joins, and the old members that come after it. */
  into: Syntax;
  before: Syntax[];
}

/** Either all that was there is still there, in order, or `lost` is the first thing that is not. */
export type Extension = { inserted: Insertion[]; lost?: undefined } | { lost: Syntax };

export interface Leeway {
  /** Compared elsewhere. */
  ignores(node: Syntax): boolean;
  mayGo(node: Syntax): boolean;
  /** Whether objects may gain keys. In a test they may not: `{ skip: true }` is one. */
  growsObjects: boolean;
}

const STATEMENTS = /^(program|module|source_file|statement_block|block|statement_list|declaration_list|class_body)$/;
const BINDINGS = /^(formal_parameters|parameters|object_pattern|export_clause)$/;
const TABLES = /^(array|list|tuple|literal_value|array_expression)$/;

function isGrowable(node: Syntax, { growsObjects }: Leeway): boolean {
  if (STATEMENTS.test(node.type) || BINDINGS.test(node.type)) return true;
  return (TABLES.test(node.type) || (growsObjects && /^(object|dictionary)$/.test(node.type))) && !isInAssertion(node);
}

/** The number of assertions that a test promises, as in `t.plan(3)`. */
function isPlanCount(node: Syntax): boolean {
  const [parent, call] = ancestors(node);
  return /\.(plan|assertions)$/.test(call ? calleeOf(call) : "") || /^plan *:/.test(parent?.text ?? "");
}

function extendList(old: Syntax, olds: Syntax[], news: Syntax[], leeway: Leeway): Extension {
  const inserted: Insertion[] = [];
  const skip = (nodes: Syntax[], before: Syntax[]) =>
    inserted.push(...nodes.map((node) => ({ node, into: old, before })));
  let next = 0;
  for (const [index, member] of olds.entries()) {
    let match: Extension = { lost: member };
    let at = next;
    let lost = member;
    for (; match.lost && at < news.length; at += 1) {
      match = extension(member, news[at] as Syntax, leeway);
      // The candidate that agrees longest is the member's new version, and tells which of its statements changed.
      if (match.lost && STATEMENTS.test(match.lost.parent?.type ?? "") && match.lost.start >= lost.start)
        lost = match.lost;
    }
    if (match.lost) {
      if (leeway.mayGo(member)) continue;
      return { lost };
    }
    if (at - 1 > next) skip(news.slice(next, at - 1), olds.slice(index));
    inserted.push(...match.inserted);
    next = at;
  }
  skip(news.slice(next), []);
  return { inserted };
}

/** Whether `now` is `old` with things added and nothing else changed but layout. */
export function extension(old: Syntax, now: Syntax, leeway: Leeway): Extension {
  if (isString(old) && isString(now)) return shapeOf(old) === shapeOf(now) ? { inserted: [] } : { lost: old };
  if (old.type !== now.type) return { lost: old };
  if (isNumber(old) && isPlanCount(old) && Number(now.text) >= Number(old.text)) return { inserted: [] };
  const partsOf = ({ children }: Syntax) =>
    children.filter((child) => child.type !== "async" && !leeway.ignores(child));
  const [olds, news] = [partsOf(old), partsOf(now)];
  if (isGrowable(old, leeway)) return extendList(old, olds, news, leeway);
  if (old.children.length === 0) return shapeOf(old) === shapeOf(now) ? { inserted: [] } : { lost: old };
  if (olds.length !== news.length) return { lost: old };
  const inserted: Insertion[] = [];
  for (const [index, part] of olds.entries()) {
    const result = extension(part, news[index] as Syntax, leeway);
    if (result.lost) return result;
    inserted.push(...result.inserted);
  }
  return { inserted };
}

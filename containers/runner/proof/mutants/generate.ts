import type { Mutant } from "#core/schemas/proof.ts";
import { changesCode, type FileChange } from "../change.ts";
import { isTestItem } from "../source/inline-tests.ts";
import { isAssignment } from "../source/names.ts";
import {
  ancestors,
  calleeOf,
  field,
  isCall,
  isFunction,
  isNumber,
  isString,
  type Splice,
  type Syntax,
  unquoted,
  walk,
} from "../source/syntax.ts";

export interface Candidate {
  mutant: Mutant;
  splice: Splice;
  /** Lower is more telling. The last ranks stand in only where a change offers nothing better. */
  rank: number;
}

const FALLBACK_RANK = 3;

/** Opposites, not neighbours: `<` for `<=` so often changes nothing that it would waste the developer's time. */
const OPPOSITES: Record<string, string> = {
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "//": "*",
  "%": "*",
  "**": "*",
  "+=": "-=",
  "-=": "+=",
  "*=": "/=",
  "/=": "*=",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
  "==": "!=",
  "!=": "==",
  "===": "!==",
  "!==": "===",
  "&&": "||",
  "||": "&&",
  and: "or",
  or: "and",
  is: "is not",
  "is not": "is",
  "<<": ">>",
  ">>": "<<",
};
const FLIPPED: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };
const COUNTERPARTS = [
  ["min", "max"],
  ["floor", "ceil"],
  ["toLowerCase", "toUpperCase"],
  ["lower", "upper"],
  ["ToLower", "ToUpper"],
  ["to_lowercase", "to_uppercase"],
  ["some", "every"],
  ["any", "all"],
  ["startsWith", "endsWith"],
  ["startswith", "endswith"],
];
const OPERATION =
  /^(binary_(expression|operator)|comparison_operator|boolean_operator|augmented_assignment(_expression)?|compound_assignment_expr|assignment_statement)$/;
const UNOBSERVED_CALL =
  /(^|\.)(console|log|logger|logging|debug|warnings|slog|trace|e?println|dbg|require|import|super|make|with_capacity)\b/;

/** Whether tests cannot be expected to notice a change here, or a change would only loop for ever. */
function isOffLimits(node: Syntax): boolean {
  return [node, ...ancestors(node)].some(
    (outer) =>
      /^(import|use_decl|type_|interface_|ambient_|decorator|attribute_item|literal_type|array_type|for_clause)/.test(
        outer.type,
      ) ||
      (outer.type === "token_tree" && !isString(node)) ||
      outer.field === "source" ||
      (outer.type === "expression_statement" && /^["']use /.test(outer.text)) ||
      (/^(while|for|do)_/.test(outer.parent?.type ?? "") &&
        /^(condition|increment|initializer)$/.test(outer.field ?? "")) ||
      UNOBSERVED_CALL.test(calleeOf(outer.type === "expression_statement" ? (outer.children[0] ?? outer) : outer)),
  );
}

const isInMessage = (node: Syntax): boolean =>
  ancestors(node).some(
    (outer) =>
      /^(throw|raise)_statement$/.test(outer.type) ||
      /Error|^errors\.|^panic$/.test(isCall(outer) ? calleeOf(outer) : (field(outer, "constructor")?.text ?? "")),
  );

function swappedOperator(node: Syntax): string | undefined {
  const operands = node.parent?.children.filter((child) => child !== node) ?? [];
  if (!OPERATION.test(node.parent?.type ?? "") || node.type !== node.text) return undefined;
  // Adding or taking away nothing, and multiplying or dividing by one, are their own opposites.
  const isNeutral =
    operands.at(-1)?.text === (/^[-+]/.test(node.text) ? "0" : /^[*/]/.test(node.text) ? "1" : undefined);
  const joinsText = /^\+/.test(node.text) && operands.some((operand) => walk(operand, isCall).some(isString));
  return isNeutral || joinsText || !Object.hasOwn(OPPOSITES, node.text) ? undefined : OPPOSITES[node.text];
}

/** The replacements for one node, each with its rank. */
function mutationsOf(node: Syntax, path: string): [replacement: string, rank: number][] {
  const [python, script] = [path.endsWith(".py"), !/\.(py|go|rs)$/.test(path)];
  const parent = node.parent?.type ?? "";
  const operator = swappedOperator(node);
  if (operator) return [[operator, /^(&&|\|\||and|or)$/.test(operator) ? 1 : 0]];
  if (
    node.field === "condition" &&
    /^(if_|elif_|ternary_)/.test(parent) &&
    !OPERATION.test(node.type) &&
    !node.type.startsWith("let_")
  ) {
    const negated = python ? `not (${node.text})` : `!(${node.text})`;
    return [[negated, 0]];
  }
  if (node.type === node.text.toLowerCase() && Object.hasOwn(FLIPPED, node.text))
    return [[FLIPPED[node.text] as string, 1]];
  const pair = COUNTERPARTS.find((names) => names.includes(node.text));
  const isCalled =
    node.field === "function" || (node.parent?.field === "function" && node === node.parent.children.at(-1));
  if (pair && isCalled) return [[pair.find((name) => name !== node.text) as string, 1]];
  if (isNumber(node) && node.field !== "field" && /^\d{1,9}$/.test(node.text))
    return [[String(Number(node.text) + 1), FALLBACK_RANK]];
  if (isString(node) && node.field !== "key" && parent !== "expression_statement") {
    return [[unquoted(node) === "" ? '"mutant"' : '""', FALLBACK_RANK]];
  }
  const [first] = node.children;
  if (node.type === "expression_statement" && first && ancestors(node).length > 1) {
    if (isCall(first)) return [[python ? "pass" : "{}", 2]];
    if (isAssignment(first)) return [[python ? "pass" : "{}", FALLBACK_RANK]];
  }
  if (node.field === "body" && node.type.endsWith("block") && isFunction(node.parent as Syntax)) {
    const stop = script
      ? 'throw new Error("mutant");'
      : path.endsWith(".go")
        ? 'panic("mutant");'
        : 'panic!("mutant");';
    return [[python ? 'raise Exception("mutant")' : `{ ${stop}${node.text.slice(1)}`, FALLBACK_RANK + 2]];
  }
  const isResult =
    (parent === "return_statement" && node.type !== "return") ||
    (parent === "arrow_function" && node.field === "body" && node.type !== "statement_block");
  if (isResult && (python || script) && !/^(null|undefined|None)$/.test(node.text)) {
    return [[python ? "None" : "undefined", FALLBACK_RANK + 1]];
  }
  return [];
}

function candidatesIn({ path, before, after, added }: FileChange): Candidate[] {
  // Writing back text that was not UTF-8 would be a second mutation.
  if (!after?.source || /\.(d\.[cm]?ts|pyi)$/.test(path) || !after.bytes.equals(Buffer.from(after.text))) return [];
  // A line that was only indented or moved is not the patch's to test.
  const old = new Set(before?.text.split("\n").map((line) => line.trim()));
  const isNew = (line: number): boolean => added.has(line) && !old.has(added.get(line)?.trim() ?? "");
  return walk(after.source.root, isTestItem)
    .filter(({ line }) => isNew(line))
    .flatMap((node) =>
      mutationsOf(node, path)
        .filter(() => !isOffLimits(node) && !isInMessage(node))
        .map(([text, rank]) => {
          const splice = { start: node.start, end: node.end, text };
          const shown = (
            node.children.length === 0 && node.parent && node.parent.text.length < 80 ? node.parent : node
          ) as Syntax;
          const replacement =
            shown.text.slice(0, node.start - shown.start) + text + shown.text.slice(node.end - shown.start);
          const brief = (code: string): string => code.replace(/\s+/g, " ").slice(0, 120);
          return {
            rank,
            splice,
            mutant: { file: path, line: node.line, original: brief(shown.text), replacement: brief(replacement) },
          };
        }),
    );
}

/** Mutants of the changed lines, the most telling first and spread over the lines. The same patch gives the same list. */
export function mutantsOf(files: FileChange[]): { telling: Candidate[]; fallback: Candidate[] } {
  const all = files
    .filter(changesCode)
    .flatMap(candidatesIn)
    .sort((a, b) => a.rank - b.rank);
  const spread = (candidates: Candidate[]): Candidate[] =>
    [...Map.groupBy(candidates, ({ mutant }) => `${mutant.file}:${mutant.line}`).values()]
      .flatMap((line) => line.map((candidate, turn) => ({ candidate, turn })))
      .sort((a, b) => a.turn - b.turn || a.candidate.rank - b.candidate.rank)
      .map(({ candidate }) => candidate);
  return {
    telling: spread(all.filter(({ rank }) => rank < FALLBACK_RANK)),
    fallback: spread(all.filter(({ rank }) => rank >= FALLBACK_RANK)),
  };
}

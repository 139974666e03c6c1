// What a query cannot reach, because it lies at any depth.
import type { Node } from "web-tree-sitter";

export interface Declaration {
  name: Node;
  node: Node;
}

/** For each node that wraps a name, the field that leads to it. */
const WRAPPERS: Record<string, string> = {
  pair_pattern: "value",
  assignment_pattern: "left",
  object_assignment_pattern: "left",
  reference_type: "type",
  pointer_type: "type",
  generic_type: "type",
  dynamic_type: "trait",
  array_type: "element",
  scoped_type_identifier: "name",
};
const LIST = /^((object|array|rest|tuple|list|list_splat)_pattern|pattern_list)$/;
const NAME = /identifier|^primitive_type$/;

/** The names that a pattern binds, or the one of a type behind its references, path and arguments. */
export function namesIn(node: Node | null): Node[] {
  if (!node) return [];
  const { type } = node;
  const field = WRAPPERS[type];
  if (field) return namesIn(node.childForFieldName(field));
  if (LIST.test(type)) return node.namedChildren.flatMap(namesIn);
  return NAME.test(type) ? [node] : [];
}

/** Both names of `a = b = 1`. */
const assignedBy = (node: Node | null): Node[] =>
  node?.type === "assignment"
    ? [...namesIn(node.childForFieldName("left")), ...assignedBy(node.childForFieldName("right"))]
    : [];

/** The parts of a TypeScript type that bring their properties into it. */
const TYPE_PART = /^((object|union|intersection|parenthesized|generic|array|readonly)_type|type_arguments)$/;
/** The Python statements whose assignments belong to the scope around them. */
const BRANCH = /^(block|(expression|if|try|with)_statement|(elif|else|except|finally)_clause)$/;

/** The properties of a TypeScript type, or what a Python statement assigns to. */
export function declarationsIn(node: Node): Declaration[] {
  const { type } = node;
  if (type === "property_signature") return [{ name: node.childForFieldName("name") as Node, node }];
  if (type === "assignment") return assignedBy(node).map((name) => ({ name, node }));
  return TYPE_PART.test(type) || BRANCH.test(type) ? node.namedChildren.flatMap(declarationsIn) : [];
}

import type { Node } from "typescript/ast";

type Ast = typeof import("typescript/ast");

/** A name that stands for a symbol from here on. */
export interface Carrier {
  name: Node;
  kind: "property" | "variable" | "export";
}

/** The expression that `node` names: `a.b` for its `b`, and a function or class for its own name. */
function expressionOf(ast: Ast, node: Node): Node {
  const { parent } = node;
  const isNamed =
    ast.isPropertyAccessExpression(parent) || ast.isFunctionExpression(parent) || ast.isClassExpression(parent);
  return isNamed && parent.name === node ? parent : node;
}

/** What `value` is assigned to. */
function targetOf(ast: Ast, value: Node): Node | undefined {
  const { parent } = value;
  const isAssigned =
    ast.isBinaryExpression(parent) &&
    parent.right === value &&
    parent.operatorToken.kind === ast.SyntaxKind.EqualsToken;
  return isAssigned ? parent.left : undefined;
}

const isExports = (node: Node | undefined): boolean => /^(module\.)?exports$/.test(node?.getText() ?? "");

/** As in `module.exports = node`. */
export const isWholeModule = (ast: Ast, node: Node): boolean => isExports(targetOf(ast, expressionOf(ast, node)));

function variable(ast: Ast, name: Node): Carrier {
  let holder = name.parent;
  while (ast.isBindingElement(holder)) holder = holder.parent.parent;
  return { name, kind: holder.parent.parent?.getText().startsWith("export ") ? "export" : "variable" };
}

/**
 * What hands on the value at `node`: a pattern, an import or an export under any name, and a property or variable
 * under the same name. One with another name is a use, and the end of the trail.
 */
export function carrierOf(ast: Ast, node: Node): Carrier | undefined {
  const value = expressionOf(ast, node);
  const { parent } = value;
  const isSame = (name: Node): boolean => name.getText() === node.getText();
  if (ast.isShorthandPropertyAssignment(parent)) return { name: node, kind: "property" };
  if (ast.isExportSpecifier(parent)) return { name: parent.name, kind: "export" };
  if (ast.isImportSpecifier(parent)) return { name: parent.name, kind: "variable" };
  if (ast.isBindingElement(parent) && parent.initializer !== value && parent.name && ast.isIdentifier(parent.name))
    return variable(ast, parent.name);
  if (ast.isVariableDeclaration(parent) && parent.initializer === value && ast.isIdentifier(parent.name))
    return isSame(parent.name) || value.getText().startsWith("require(") ? variable(ast, parent.name) : undefined;
  if (ast.isPropertyAssignment(parent) && parent.initializer === value) {
    const isCarried = isSame(parent.name) || isExports(targetOf(ast, parent.parent));
    return isCarried ? { name: parent.name, kind: "property" } : undefined;
  }
  const target = targetOf(ast, value);
  if (!target || !ast.isPropertyAccessExpression(target)) return undefined;
  return isSame(target.name) || isExports(target.expression) ? { name: target.name, kind: "property" } : undefined;
}

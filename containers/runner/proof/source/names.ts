import { field, isName, type Syntax, unquoted, walk } from "./syntax.ts";

const BINDING_FIELDS = /^(name|alias|pattern)$/;
const BINDING_PARENTS =
  /^(formal_parameters|parameters|lambda_parameters|closure_parameters|\w+_pattern|pattern_list)$/;

export const namesIn = (node: Syntax): Set<string> =>
  new Set(walk(node).flatMap((inner) => (isName(inner) && inner.type !== "property_identifier" ? [inner.text] : [])));

/** Whether this name is being declared, as opposed to used. */
export function isDeclaration(node: Syntax): boolean {
  const { parent } = node;
  if (!parent || !isName(node) || /^(keyword_argument|scoped_\w+|qualified_type|jsx_\w+)$/.test(parent.type))
    return false;
  if (BINDING_FIELDS.test(node.field ?? "") || BINDING_PARENTS.test(parent.type)) return true;
  if (parent.type === "assignment") return node.field === "left";
  return parent.field === "left" && parent.parent?.type === "short_var_declaration";
}

export const isAssignment = ({ type }: Syntax): boolean =>
  /^(augmented_)?assignment(_expression|_statement)?$|^compound_assignment_expr$/.test(type);

/** The variable that an assignment writes to or into: `a` for `a.b[0] = 1`. */
export const assignedName = (node: Syntax): string | undefined =>
  isAssignment(node) ? /[\w$]+/.exec(field(node, "left")?.text ?? "")?.[0] : undefined;

export const isImport = ({ type }: Syntax): boolean =>
  /^(import_statement|import_from_statement|import_declaration|use_declaration)$/.test(type);

export interface Binding {
  /** Empty for an import that is there for its effects, or that brings in every name. */
  name: string;
  from: string;
  node: Syntax;
}

function rustBindings(node: Syntax, prefix: string): Binding[] {
  const [path, list] = [field(node, "path"), field(node, "list")];
  if (node.type === "use_list") return node.children.flatMap((child) => rustBindings(child, prefix));
  if (list) return rustBindings(list, `${prefix}${path?.text}::`);
  const from = `${prefix}${node.text}`.replace(/::self$/, "");
  return [{ name: /\w*$/.exec(from)?.[0] ?? "", from, node }];
}

/** The names that one import statement brings in, however they are grouped and ordered. */
export function bindingsOf(node: Syntax): Binding[] {
  const [source, argument] = [field(node, "source"), field(node, "argument")];
  if (argument) return rustBindings(argument, "");
  if (node.type === "import_declaration") {
    return walk(node).flatMap((spec) => {
      const from = spec.type === "import_spec" && unquoted(field(spec, "path") as Syntax);
      return from ? [{ name: field(spec, "name")?.text ?? (from.split("/").at(-1) as string), from, node }] : [];
    });
  }
  const origin = source ? unquoted(source) : (field(node, "module_name")?.text ?? "");
  const isItem = (item: Syntax): boolean =>
    source ? /^(identifier|import_specifier|namespace_import)$/.test(item.type) : item.field === "name";
  const bindings = walk(node, isItem)
    .filter(isItem)
    .map((item) => ({
      name: /[\w$.]*$/.exec(item.text)?.[0] ?? "",
      from: `${origin} ${item.type} ${item.text.replace(/\s+/g, " ")}`,
      node,
    }));
  return bindings.length > 0 ? bindings : [{ name: "", from: origin, node }];
}

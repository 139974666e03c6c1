import { basename, dirname } from "node:path/posix";
import { ancestors, COMPUTED, type ImportRules, under, unquote } from "./layout.ts";

/** pytest loads every conftest.py above a test, and Python every `__init__.py` above a module. */
const ENCLOSING = "<enclosing>";

export const python: ImportRules = {
  implicit: [ENCLOSING],

  specifiers(node) {
    if (!node.type.startsWith("import_")) return [/^["']\w[\w.]*["']$/.test(node.text) ? unquote(node.text) : COMPUTED];
    const names = node.childrenForFieldName("name").map((name) => (name.childForFieldName("name") ?? name).text);
    const module = node.childForFieldName("module_name")?.text;
    if (module === undefined) return names;
    // An imported name may itself be a module.
    return names.length === 0 ? [module] : names.map((name) => `${module}${module.endsWith(".") ? "" : "."}${name}`);
  },

  resolver({ paths }) {
    const isPackage = (folder: string): boolean => folder !== "." && paths.has(`${folder}/__init__.py`);
    const packages = [...paths].filter((path) => path.endsWith("/__init__.py")).map((path) => dirname(path));
    const topLevel = Map.groupBy(
      packages.filter((folder) => !isPackage(dirname(folder))),
      (folder) => basename(folder),
    );
    const moduleAt = (path: string): string[] =>
      [`${path}.py`, under(path, "__init__.py"), `${path}.pyi`].filter((name) => paths.has(name));

    /** The deepest module along `parts`, with at least `least` of them. */
    function deepest(root: string, parts: string[], least: number): string[] {
      if (parts.length < least) return [];
      const found = moduleAt(under(root, ...parts));
      return found.length > 0 || parts.length === 0 ? found : deepest(root, parts.slice(0, -1), least);
    }

    return (specifier, from) => {
      const folders = ancestors(from);
      if (specifier === ENCLOSING) {
        const names = folders.flatMap((folder) => [under(folder, "__init__.py"), under(folder, "conftest.py")]);
        return names.filter((name) => paths.has(name));
      }
      const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
      const parts = specifier.split(".").filter(Boolean);
      if (dots > 0) return deepest(folders[dots - 1] ?? ".", parts, 0);
      const roots = [
        ...folders.filter((folder) => !isPackage(folder)).flatMap((folder) => [folder, under(folder, "src")]),
        ...(topLevel.get(parts[0] ?? "") ?? []).map((folder) => dirname(folder)),
      ];
      return roots.map((root) => deepest(root, parts, 1)).find((found) => found.length > 0) ?? [];
    };
  },
};

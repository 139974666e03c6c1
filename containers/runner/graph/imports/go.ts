import { dirname } from "node:path/posix";
import { type ImportRules, manifestsNamed, under, unquote } from "./layout.ts";

/** The files of a package see each other without an import. */
const OWN_PACKAGE = "<package>";

export const go: ImportRules = {
  implicit: [OWN_PACKAGE],

  specifiers: (node) => [unquote(node.text)],

  resolver(layout) {
    const modules = manifestsNamed(layout, "go.mod")
      .map(([folder, text]) => ({ folder, name: /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? "" }))
      .sort((a, b) => b.name.length - a.name.length);
    const packages = Map.groupBy(
      layout.paths.values().filter((path) => path.endsWith(".go")),
      (path) => dirname(path),
    );
    const isTest = (path: string): boolean => path.endsWith("_test.go");

    return (specifier, from) => {
      if (specifier === OWN_PACKAGE) {
        return (packages.get(dirname(from)) ?? []).filter((path) => isTest(from) || !isTest(path));
      }
      const module = modules.find(({ name }) => `${specifier}/`.startsWith(`${name}/`));
      const files = module && packages.get(under(module.folder, specifier.slice(module.name.length)));
      return files?.filter((path) => !isTest(path)) ?? [];
    };
  },
};

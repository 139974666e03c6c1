import { basename, dirname } from "node:path/posix";
import { parse as parseJson } from "jsonc-parser";
import * as z from "zod";
import { COMPUTED, type ImportRules, manifestsNamed, under } from "./layout.ts";

const Autoload = z
  .object({ "psr-4": z.record(z.string(), z.union([z.string(), z.array(z.string())])) })
  .catch({ "psr-4": {} });
const Composer = z.object({ autoload: Autoload, "autoload-dev": Autoload });

/** A specifier is `./file`, `\Full\Name`, or a `Name` relative to the importer's own namespace. */
export const php: ImportRules = {
  specifiers(node) {
    if (node.type.endsWith("_expression")) {
      const file = /^\w+[\s(]*(?:__DIR__\s*\.\s*)?["']([^"'$]+)["'][\s)]*$/.exec(node.text)?.[1];
      return [file ? `./${file}` : COMPUTED];
    }
    if (node.type !== "namespace_use_clause") return [node.text];
    const group = node.parent?.type === "namespace_use_group" ? node.parent.previousNamedSibling?.text : undefined;
    return [`\\${[group, node.firstNamedChild?.text].filter(Boolean).join("\\").replace(/^\\/, "")}`];
  },

  resolver(layout) {
    const namespaces = manifestsNamed(layout, "composer.json").flatMap(([folder, text]) =>
      Object.values(Composer.safeParse(parseJson(text)).data ?? {})
        .flatMap((autoload) => Object.entries(autoload["psr-4"]))
        .flatMap(([prefix, homes]) =>
          [homes].flat().map((home) => ({ prefix: `\\${prefix}`, home: under(folder, home) })),
        ),
    );
    const classes = Map.groupBy(
      layout.paths.values().filter((path) => path.endsWith(".php")),
      (path) => basename(path, ".php"),
    );
    const classIn = (folder: string, name: string): string => under(folder, `${name.replaceAll("\\", "/")}.php`);

    return (specifier, from) => {
      const exists = (path: string): boolean => layout.paths.has(path);
      if (specifier.startsWith("./")) return [under(dirname(from), specifier)].filter(exists);
      // Without PSR-4, and in tests that share the namespace of what they test, only the file's name is left to go by.
      const namesakes = classes.get(specifier.split("\\").at(-1) ?? "") ?? [];
      if (!specifier.startsWith("\\")) {
        const sibling = classIn(dirname(from), specifier);
        return exists(sibling) ? [sibling] : namesakes.length === 1 ? namesakes : [];
      }
      if (namespaces.length === 0) return namesakes;
      return namespaces
        .filter(({ prefix }) => specifier.startsWith(prefix))
        .map(({ prefix, home }) => classIn(home, specifier.slice(prefix.length)))
        .filter(exists);
    };
  },
};

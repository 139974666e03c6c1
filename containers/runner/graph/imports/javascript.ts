import { dirname } from "node:path/posix";
import { parse as parseJson } from "jsonc-parser";
import * as z from "zod";
import { ancestors, COMPUTED, type ImportRules, type Layout, manifestsNamed, under, unquote } from "./layout.ts";

const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const Text = lenient(z.string());

const Package = z
  .object({
    name: Text,
    source: Text,
    main: Text,
    module: Text,
    types: Text,
    exports: z.unknown().optional(),
    imports: lenient(z.record(z.string(), z.unknown())),
  })
  .catch({});

const Tsconfig = z
  .object({
    extends: lenient(z.union([z.string(), z.array(z.string())])),
    compilerOptions: lenient(z.object({ baseUrl: Text, paths: lenient(z.record(z.string(), z.unknown())) })),
  })
  .catch({});

interface Aliases {
  baseUrl?: string;
  paths?: { folder: string; table: Record<string, unknown> };
}

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".d.ts"];
const BUILD_FOLDER = /^(\.\/)?(dist|build|lib|out)\/((esm|cjs|es|types)\/)?/;

function* candidates(path: string, stem: string, flavour: string): Generator<string> {
  yield path;
  yield `${stem}.${flavour}ts`;
  for (const extension of EXTENSIONS) yield stem + extension;
}

/** Every string under nested conditions, since any of them may be the one that is loaded. */
function targetsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(targetsIn) : [];
}

/** Looks `key` up in `exports`, `imports` or tsconfig's `paths`: the exact entry, else the longest `*` prefix. */
function mapped(table: object, key: string): string[] {
  const fits = Object.entries(table).flatMap(([pattern, value]) => {
    const [before = "", after] = pattern.split("*");
    if (after === undefined ? pattern !== key : !key.startsWith(before) || !key.endsWith(after)) return [];
    return [{ rank: after === undefined ? Infinity : before.length, value, before, after: after ?? "" }];
  });
  const [best] = fits.sort((a, b) => b.rank - a.rank);
  const middle = best ? key.slice(best.before.length, key.length - best.after.length) : "";
  return targetsIn(best?.value).map((target) => target.split("*").join(middle));
}

function resolver(layout: Layout): (specifier: string, from: string) => string[] {
  const packages = new Map(
    manifestsNamed(layout, "package.json").map(([at, text]) => [at, Package.parse(parseJson(text))]),
  );
  const homes = Map.groupBy(packages.keys(), (folder) => packages.get(folder)?.name);

  /** The module at `path`, then its type declarations if they are a file apart. */
  function file(path: string): string[] {
    const [, stem = path, flavour = ""] = /^(.*?)(?:\.d)?\.([cm]?)[jt]sx?$/.exec(path) ?? [];
    const found = candidates(path, stem, flavour).find((name) => layout.paths.has(name));
    if (!found) return [];
    const declarations = found.replace(/\.([cm]?)js$/, ".d.$1ts");
    return declarations !== found && layout.paths.has(declarations) ? [found, declarations] : [found];
  }

  const either = (found: string[], otherwise: () => string[]): string[] => (found.length > 0 ? found : otherwise());
  const fileOrIndex = (path: string): string[] => either(file(path), () => file(under(path, "index")));

  /** Manifests point at build output, which is made from `src`. */
  const built = (folder: string, targets: string[]): string[] =>
    targets.flatMap((target) => [
      ...fileOrIndex(under(folder, target.replace(BUILD_FOLDER, "src/"))),
      ...fileOrIndex(under(folder, target)),
    ]);

  function entry(folder: string): string[] {
    const { source, main, module, types } = packages.get(folder) ?? {};
    const code = either(built(folder, targetsIn([source, main, module])), () =>
      either(file(under(folder, "index")), () => (packages.has(folder) ? file(under(folder, "src/index")) : [])),
    );
    return [...code, ...built(folder, targetsIn(types))];
  }

  const modules = new Map<string, string[]>();
  function local(path: string): string[] {
    const found = modules.get(path) ?? either(file(path), () => entry(path));
    modules.set(path, found);
    return found;
  }

  function exported(folder: string, subpath: string): string[] {
    const exports = packages.get(folder)?.exports;
    const bySubpath = exports && typeof exports === "object" && Object.keys(exports)[0]?.startsWith(".");
    return either(built(folder, mapped(bySubpath ? exports : { ".": exports }, subpath)), () =>
      subpath === "." ? entry(folder) : either(built(folder, [subpath]), () => local(under(folder, "src", subpath))),
    );
  }

  const aliases = new Map<string, Aliases>();
  function aliasesIn(config: string): Aliases {
    const known = aliases.get(config);
    if (known) return known;
    // Entered before its parents are read, so that configs that extend each other come to an end.
    const own: Aliases = {};
    aliases.set(config, own);
    const folder = dirname(config);
    const { extends: parents = [], compilerOptions } = Tsconfig.parse(parseJson(layout.manifests.get(config) ?? ""));
    for (const parent of [parents]
      .flat()
      .flatMap((name) => (name.startsWith(".") ? file(under(folder, name)) : workspace(name, config)))) {
      Object.assign(own, aliasesIn(parent));
    }
    if (compilerOptions?.baseUrl) own.baseUrl = under(folder, compilerOptions.baseUrl);
    if (compilerOptions?.paths) own.paths = { folder, table: compilerOptions.paths };
    return own;
  }

  function aliased(specifier: string, from: string): string[] {
    const configs = ancestors(from)
      .flatMap((folder) => ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"].map((name) => under(folder, name)))
      .filter((path) => layout.manifests.has(path));
    for (const { baseUrl, paths } of configs.map(aliasesIn)) {
      const targets = paths ? mapped(paths.table, specifier).map((to) => under(baseUrl ?? paths.folder, to)) : [];
      const found = [...targets, ...(baseUrl ? [under(baseUrl, specifier)] : [])].map(local).find((files) => files[0]);
      if (found) return found;
    }
    return [];
  }

  function workspace(specifier: string, from: string): string[] {
    const [, name, rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const folders = (name && homes.get(name)) || [];
    const folder = folders.find((home) => ancestors(from).includes(home)) ?? folders[0];
    return folder === undefined ? [] : exported(folder, `.${rest}`);
  }

  function subpathImport(specifier: string, from: string): string[] {
    const folder = ancestors(from).find((home) => packages.has(home)) ?? ".";
    return built(folder, mapped(packages.get(folder)?.imports ?? {}, specifier));
  }

  return (written, from) => {
    const specifier = written.replace(/\?.*/, "");
    if (/(^|\/)\.\.?$|^\..*\/$/.test(specifier)) return entry(under(dirname(from), specifier));
    if (specifier.startsWith(".")) return local(under(dirname(from), specifier));
    return either(aliased(specifier, from), () =>
      (specifier.startsWith("#") ? subpathImport : workspace)(specifier, from),
    );
  };
}

export const javascript: ImportRules = {
  specifiers: ({ text }) => [/^(["'`])[^"'`$]*\1$/.test(text) ? unquote(text) : COMPUTED],
  resolver,
};

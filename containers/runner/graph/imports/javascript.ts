import { isBuiltin } from "node:module";
import { basename, dirname } from "node:path/posix";
import { parse as parseJson } from "jsonc-parser";
import * as z from "zod";
import { languageOf } from "../../syntax/parse.ts";
import { guesser } from "./guess.ts";
import { ancestors, COMPUTED, type ImportRules, type Layout, manifestsNamed, under, unquote } from "./layout.ts";

const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const Text = lenient(z.string());
const Table = lenient(z.record(z.string(), z.unknown()));

const Package = z
  .object({
    name: Text,
    source: Text,
    main: Text,
    module: Text,
    types: Text,
    exports: z.unknown().optional(),
    imports: Table,
    dependencies: Table,
    devDependencies: Table,
    peerDependencies: Table,
    optionalDependencies: Table,
  })
  .catch({});

const Tsconfig = z
  .object({
    extends: lenient(z.union([z.string(), z.array(z.string())])),
    compilerOptions: lenient(z.object({ baseUrl: Text, paths: Table })),
    references: lenient(z.array(z.object({ path: z.string() }))),
  })
  .catch({});

interface Aliases {
  baseUrl?: string;
  paths?: { folder: string; table: Record<string, unknown> };
}

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".d.ts", ".vue", ".svelte"];
/** React Native's bundler takes one of these for `./name`, according to the platform that it builds for. */
const FOR_PLATFORM = /\.(ios|android|native|web)\.[jt]sx?$/;
const BUILD_FOLDER = /^(\.\/)?(dist|build|lib|out)\/((esm|cjs|es|types)\/)?/;

function* candidates(path: string, stem: string, flavour: string): Generator<string> {
  yield path;
  yield `${stem}.${flavour}ts`;
  for (const extension of EXTENSIONS) yield stem + extension;
}

export const packageNameIn = (specifier: string): string => /^(?:@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? "";
export const declarationsOf = (path: string): string => path.replace(/\.([cm]?)jsx?$/, ".d.$1ts");

/** How many folders two paths share. */
const nearness = (a: string, b: string): number => ancestors(a).filter((folder) => b.startsWith(`${folder}/`)).length;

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
  const declared = new Set(
    packages.values().flatMap((manifest) =>
      Object.keys({
        ...manifest.dependencies,
        ...manifest.devDependencies,
        ...manifest.peerDependencies,
        ...manifest.optionalDependencies,
      }),
    ),
  );
  const variants = Map.groupBy(
    layout.paths.values().filter((path) => FOR_PLATFORM.test(path)),
    (path) => path.replace(FOR_PLATFORM, ""),
  );

  /** A manifest with neither a name nor dependencies only sets options for its folder, such as `type`. */
  const packageOf = (path: string): string | undefined =>
    ancestors(path).find((folder) => {
      const { name, dependencies, devDependencies } = packages.get(folder) ?? {};
      return name ?? dependencies ?? devDependencies;
    });

  /** The module at `path`, then its type declarations if they are a file apart. */
  function plainFile(path: string): string[] {
    const [, stem = path, flavour = ""] = /^(.*?)(?:\.d)?\.([cm]?)[jt]sx?$/.exec(path) ?? [];
    const found = candidates(path, stem, flavour).find((name) => layout.paths.has(name));
    if (!found) return [];
    const declarations = declarationsOf(found);
    return declarations !== found && layout.paths.has(declarations) ? [found, declarations] : [found];
  }

  const either = (found: string[], otherwise: () => string[]): string[] => (found.length > 0 ? found : otherwise());
  const file = (path: string, otherwise = (): string[] => []): string[] => [
    ...either(plainFile(path), otherwise),
    ...(variants.get(path) ?? []),
  ];
  const fileOrIndex = (path: string): string[] => file(path, () => file(under(path, "index")));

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
    const found = modules.get(path) ?? file(path, () => entry(path));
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

  const tsconfigs = new Map(
    layout.manifests
      .entries()
      .filter(([path]) => path.endsWith(".json"))
      .map(([path, text]) => [path, Tsconfig.parse(parseJson(text))]),
  );

  const aliases = new Map<string, Aliases>();
  function aliasesIn(config: string): Aliases {
    const known = aliases.get(config);
    if (known) return known;
    // Entered before its parents are read, so that configs that extend each other come to an end.
    const own: Aliases = {};
    aliases.set(config, own);
    const folder = dirname(config);
    const { extends: parents = [], compilerOptions } = tsconfigs.get(config) ?? {};
    for (const parent of [parents]
      .flat()
      .flatMap((name) => (name.startsWith(".") ? file(under(folder, name)) : workspace(name, config)))) {
      Object.assign(own, aliasesIn(parent));
    }
    if (compilerOptions?.baseUrl) own.baseUrl = under(folder, compilerOptions.baseUrl);
    if (compilerOptions?.paths) own.paths = { folder, table: compilerOptions.paths };
    return own;
  }

  const configsByFolder = new Map<string, string[]>();
  /** A folder's configs and those that they refer to, but for projects with a folder of their own. */
  function configsOf(folder: string): string[] {
    const known = configsByFolder.get(folder);
    if (known) return known;
    const configs = new Set(["tsconfig.json", "tsconfig.app.json", "jsconfig.json"].map((name) => under(folder, name)));
    for (const config of configs) {
      for (const { path } of tsconfigs.get(config)?.references ?? []) {
        const other = under(dirname(config), path);
        if (basename(other) !== "tsconfig.json") configs.add(other);
      }
    }
    const found = [...configs].filter((config) => tsconfigs.has(config));
    configsByFolder.set(folder, found);
    return found;
  }

  function aliasedBy(config: string, specifier: string): string[] {
    const { baseUrl, paths } = aliasesIn(config);
    const targets = paths ? mapped(paths.table, specifier).map((to) => under(baseUrl ?? paths.folder, to)) : [];
    return [...targets, ...(baseUrl ? [under(baseUrl, specifier)] : [])].map(local).find((files) => files[0]) ?? [];
  }

  /** Configs side by side can give one alias two meanings. Both count, the one nearer to `from` first. */
  function aliased(specifier: string, from: string): string[] {
    for (const folder of ancestors(from)) {
      const found = configsOf(folder)
        .filter((config) => dirname(config) === folder || packageOf(config) === packageOf(from))
        .flatMap((config) => aliasedBy(config, specifier));
      if (found.length > 0) return found.sort((a, b) => nearness(from, b) - nearness(from, a));
    }
    return [];
  }

  function workspace(specifier: string, from: string): string[] {
    const name = packageNameIn(specifier);
    const folders = (name && homes.get(name)) || [];
    const folder = folders.find((home) => ancestors(from).includes(home)) ?? folders[0];
    return folder === undefined ? [] : exported(folder, `.${specifier.slice(name.length)}`);
  }

  function subpathImport(specifier: string, from: string): string[] {
    const folder = ancestors(from).find((home) => packages.has(home)) ?? ".";
    return built(folder, mapped(packages.get(folder)?.imports ?? {}, specifier));
  }

  const placesFor = guesser(layout);
  /** A bundler's aliases are set by code, which is not run. What names no known package may be one of them. */
  function guessed(specifier: string, from: string): string[] {
    const name = packageNameIn(specifier);
    if (isBuiltin(specifier) || specifier.includes(":") || declared.has(name) || homes.has(name)) return [];
    const home = packageOf(from);
    return placesFor(specifier)
      .flatMap(local)
      .filter((path) => packageOf(path) === home);
  }

  function targets(specifier: string, from: string): string[] {
    if (/(^|\/)\.\.?$|^\..*\/$/.test(specifier)) return entry(under(dirname(from), specifier));
    if (specifier.startsWith(".")) return local(under(dirname(from), specifier));
    return either(aliased(specifier, from), () =>
      either((specifier.startsWith("#") ? subpathImport : workspace)(specifier, from), () => guessed(specifier, from)),
    );
  }

  return (written, from) => {
    const found = targets(written.replace(/\?.*/, ""), from);
    if (languageOf(from) === "javascript") return found;
    // TypeScript sees a script through the declarations beside it, so those come first.
    return found.flatMap((path) => [declarationsOf(path), path].filter((name) => found.includes(name)));
  };
}

export const javascript: ImportRules = {
  specifiers: ({ text }) => [/^(["'`])[^"'`$]*\1$/.test(text) ? unquote(text) : COMPUTED],
  resolver,
};

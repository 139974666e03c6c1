import { posix } from "node:path";
import { type Table, table } from "../../source.ts";

export const DEPENDENCY_FIELDS = ["peerDependencies", "optionalDependencies", "devDependencies", "dependencies"];

const texts = (entries: [string, unknown][]) =>
  Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));

export const scriptsOf = (manifest: Table): Record<string, string> => texts(Object.entries(table(manifest.scripts)));

export const dependenciesOf = (manifest: Table): Record<string, string> =>
  texts(DEPENDENCY_FIELDS.flatMap((field) => Object.entries(table(manifest[field]))));

export const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];

/** The folders and files of the repository that the manifest in `folder` depends on by path. */
export const linkedFrom = (folder: string, manifest: Table): string[] =>
  Object.values(dependenciesOf(manifest)).flatMap((spec) => {
    const target = /^(?:file:|link:|portal:|(?=\.\.?\/))(.+)/.exec(spec)?.[1];
    return target ? posix.join(folder, target, ".") : [];
  });

// Git also refuses the spellings that Windows and macOS take for `.git`.
const GIT_FOLDER = /^(\.git[. ]*|git~1)(:.*)?$/i;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Why a tree cannot hold this path, if it cannot. */
export function pathProblem(path: string): string | undefined {
  if (path.startsWith("/")) return "is absolute; give it relative to the repository's root";
  if (path.includes("\0") || !path.isWellFormed()) return "holds a character that no file name can";
  for (const part of path.split("/")) {
    if (part === "..") return "leads outside the repository";
    if (part === "" || part === ".") return "does not name a file";
    if (part.length > 63 && Buffer.byteLength(part) > 255) return "has a name longer than 255 bytes";
    const spellings = part.replace(IGNORED_BY_MACOS, "").split("\\");
    if (spellings.some((name) => GIT_FOLDER.test(name))) return "is inside .git, which is not part of the tree";
  }
  return undefined;
}

/** Drops the `./` and doubled slashes that people type. `..` stays, to be refused. */
export function tidyPath(path: string): string {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  return (path.startsWith("/") ? "/" : "") + parts.join("/");
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(path: string): string[] {
  const folders = [];
  for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) folders.push(path.slice(0, end));
  return folders;
}

const folderSets = new WeakMap<object, Set<string>>();

export function allFolders(entries: ReadonlyMap<string, unknown>): ReadonlySet<string> {
  let folders = folderSets.get(entries);
  if (!folders) {
    folders = new Set();
    for (const path of entries.keys()) {
      if (folders.has(path.slice(0, Math.max(0, path.lastIndexOf("/"))))) continue;
      for (const folder of foldersOf(path)) folders.add(folder);
    }
    folderSets.set(entries, folders);
  }
  return folders;
}

export const MODE = { file: "100644", executable: "100755", link: "120000", submodule: "160000", folder: "40000" };

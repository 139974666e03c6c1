import { LIMITS } from "#core/limits.ts";
import type { Edit } from "#core/schemas/patch.ts";
import type { TreeEntry } from "../context.ts";
import type { GitMirror } from "../git/mirror.ts";
import { allFolders, foldersOf, MODE, pathProblem, tidyPath } from "../git/paths.ts";
import type { Entries } from "../git/trees.ts";
import { ignoredPaths } from "./ignored.ts";
import { replaceAll, replaceOnce } from "./replace.ts";
import { Refusal } from "./text-file.ts";

const TOO_LARGE = `is over ${LIMITS.fileBytes / 2 ** 20} MiB, the most that can be edited`;

/** Applies the edits in order to `tree`, which is `base` with what is staged. Any error voids them all. */
export async function applyEdits(
  mirror: GitMirror,
  base: string,
  tree: string,
  edits: Edit[],
): Promise<{ tree: string; errors: string[] }> {
  const batch = new Batch(mirror, tree, await mirror.entries(base), await mirror.entries(tree));
  const errors = [];
  for (const [index, edit] of edits.entries()) {
    try {
      await batch.apply(edit);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      errors.push(`Edit ${index + 1}: ${edit.path} ${error.message.replace(/(?<!\n)$/, ".").trimEnd()}`);
    }
  }
  const edited = await mirror.withChanges(tree, batch.changes);
  for (const [path, rule] of await ignoredPaths(mirror, edited, batch.created())) {
    errors.push(`${path} is ignored by the rule ${rule}, so git would not keep it. Edit its source instead.`);
  }
  return { tree: errors.length > 0 ? tree : edited, errors };
}

class Batch {
  readonly changes = new Map<string, TreeEntry | null>();
  readonly #mirror: GitMirror;
  readonly #tree: string;
  readonly #base: Entries;
  readonly #staged: Entries;

  constructor(mirror: GitMirror, tree: string, base: Entries, staged: Entries) {
    this.#mirror = mirror;
    this.#tree = tree;
    this.#base = base;
    this.#staged = staged;
  }

  created(): string[] {
    return [...this.changes.keys()].filter(
      (path) => this.#entry(path) && !this.#staged.has(path) && !this.#base.has(path),
    );
  }

  async apply(edit: Edit): Promise<void> {
    const path = tidyPath(edit.path);
    const problem = pathProblem(path);
    if (problem) throw new Refusal(problem);
    const kind = kindOf(edit);
    const entry = this.#entry(path);
    if (!entry) this.#requireRoom(path);
    if (kind === "restore") {
      const original = this.#base.get(path);
      if (!original && !entry) throw new Refusal("is neither staged nor in the base, so there is nothing to restore");
      this.changes.set(path, original ?? null);
      return;
    }
    if (entry?.mode === MODE.submodule) throw new Refusal("is a submodule, which is changed in its own repository");
    if (kind === "delete") {
      // Deleting what is already staged as deleted is how a whole patch gets sent again.
      if (!entry && !this.#base.has(path)) throw new Refusal("does not exist, so it cannot be deleted");
      this.changes.set(path, null);
      return;
    }
    const content = await this.#written(edit, entry);
    if (content.length > LIMITS.fileBytes) throw new Refusal(TOO_LARGE);
    this.changes.set(path, this.#mirror.store(this.#tree, path, entry?.mode ?? MODE.file, content));
  }

  async #written({ content, old_text, new_text }: Edit, entry: TreeEntry | undefined): Promise<Buffer> {
    if (!`${content} ${new_text}`.isWellFormed()) throw new Refusal("would get half of a surrogate pair");
    if (content != null && !old_text && !new_text)
      return entry ? replaceAll(await this.#text(entry), content) : Buffer.from(content);
    if (!entry) throw new Refusal("does not exist. Send `content` to create it");
    const bytes = await this.#text(entry);
    try {
      return replaceOnce(bytes, old_text ?? "", new_text ?? "");
    } catch (error) {
      if (!(error instanceof Refusal) || !this.changes.has(entry.path)) throw error;
      throw new Refusal(`(as the earlier edits of this batch leave it) ${error.message}`);
    }
  }

  async #text(entry: TreeEntry): Promise<Buffer> {
    if (entry.size > LIMITS.fileBytes) throw new Refusal(TOO_LARGE);
    const [bytes = Buffer.alloc(0)] = await this.#mirror.readBlobs([entry.blob]);
    if (entry.mode === MODE.link) throw new Refusal(`is a symbolic link to ${bytes}. Edit that file instead`);
    const start = bytes.toString("latin1", 0, 64);
    if (/^(\xff\xfe|\xfe\xff)/.test(start)) {
      throw new Refusal("is UTF-16, which cannot be edited safely. Change it with a command such as iconv");
    }
    if (start.startsWith("version https://git-lfs.")) throw new Refusal("is kept in Git LFS, so it cannot be edited");
    // The same test as git's.
    if (bytes.subarray(0, 8000).includes(0)) throw new Refusal("is binary. It can be deleted, or made by a command");
    return bytes;
  }

  #entry(path: string): TreeEntry | undefined {
    return this.changes.has(path) ? (this.changes.get(path) ?? undefined) : this.#staged.get(path);
  }

  #requireRoom(path: string): void {
    for (const folder of foldersOf(path)) {
      const mode = this.#entry(folder)?.mode;
      if (mode === MODE.link) throw new Refusal(`is behind the symbolic link ${folder}. Use the real path`);
      if (mode === MODE.submodule) throw new Refusal(`is inside the submodule ${folder}, another repository`);
      if (mode) throw new Refusal(`is under ${folder}, which is a file`);
    }
    const candidates = [...this.changes.keys(), ...(allFolders(this.#staged).has(path) ? this.#staged.keys() : [])];
    if (candidates.some((other) => other.startsWith(`${path}/`) && this.#entry(other))) {
      throw new Refusal("is a folder. Name each file in it");
    }
  }
}

/** Some models fill every field that they do not mean with an empty value. */
function kindOf(edit: Edit): "write" | "delete" | "restore" {
  const replaces = Boolean(edit.old_text || edit.new_text);
  const asked = [replaces, edit.content, edit.delete, edit.restore].filter(Boolean).length;
  const complete = !replaces || (edit.old_text != null && edit.new_text != null);
  if (asked > 1 || !complete || (asked === 0 && edit.content == null)) {
    throw new Refusal("needs exactly one of: old_text with new_text, content, delete or restore");
  }
  if (edit.delete) return "delete";
  return edit.restore ? "restore" : "write";
}

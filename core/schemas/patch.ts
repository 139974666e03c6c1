import * as z from "zod";

/**
 * One of: `old_text` and `new_text`; `content`; `delete`; or `restore`, which puts the file back as the base has it.
 * A flat object costs a third of the prompt tokens of a union; the runner explains any other combination.
 */
export const Edit = z.object({
  path: z.string(),
  old_text: z.string().nullish(),
  new_text: z.string().nullish(),
  content: z.string().nullish(),
  delete: z.boolean().nullish(),
  restore: z.boolean().nullish(),
});
export type Edit = z.infer<typeof Edit>;

/** Ties a scenario of the brief to a test, by its title or function name. */
export const TestClaim = z.object({ scenario: z.string(), file: z.string(), name: z.string() });
export type TestClaim = z.infer<typeof TestClaim>;

export const ChangedFile = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted"]),
  added: z.number(),
  removed: z.number(),
  binary: z.boolean(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** A change against one commit. Any runner can rebuild `tree` from that commit and `diff_base64`. */
export const Patch = z.object({
  tree: z.string(),
  /** The bytes of `git diff --binary --full-index --no-renames`; base64, because files need not be UTF-8. */
  diff_base64: z.string(),
  files: z.array(ChangedFile),
});
export type Patch = z.infer<typeof Patch>;

export const diffText = (patch: Patch): string => Buffer.from(patch.diff_base64, "base64").toString();

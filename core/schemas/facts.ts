import * as z from "zod";

/** What code, with no model and without running the repository, can say about one commit. */
export const RepoFacts = z.object({
  commit: z.string(),
  /** One line with no source in it, such as "TypeScript; npm; vitest; uses hono, zod". */
  stack_summary: z.string(),
  /** The tree in a few hundred tokens: every file of a small repository, the main folders of a large one. */
  project_map: z.string(),
  file_count: z.number(),
  checks: z.array(z.object({ name: z.string(), command: z.string() })),
  /** The root AGENTS.md or CLAUDE.md, shortened. */
  guidance: z.string(),
  /** Prose that states conventions, such as CONTRIBUTING.md, with blob hashes. */
  convention_files: z.array(z.object({ path: z.string(), blob: z.string() })),
  /** Globs from `agentikas.toml`. */
  protected_paths: z.array(z.string()),
  /** Persona to globs, from `agentikas.toml`. */
  personas: z.record(z.string(), z.array(z.string())),
  /** Why no change here could be proven: a missing tool, no tests, a broken `agentikas.toml`. Each names its remedy. */
  obstacles: z.array(z.object({ code: z.enum(["missing-tool", "no-tests", "bad-config"]), message: z.string() })),
});
export type RepoFacts = z.infer<typeof RepoFacts>;

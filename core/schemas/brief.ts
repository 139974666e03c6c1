import * as z from "zod";

export const TestChange = z.object({ file: z.string(), name: z.string(), why: z.string() });
export type TestChange = z.infer<typeof TestChange>;

/** The plan that a patch is held to. Lists that are usually empty have defaults, because output tokens cost most. */
export const DevelopmentBrief = z.object({
  feature_summary: z.string().min(1),
  files_to_create: z.array(z.object({ path: z.string(), purpose: z.string() })).default([]),
  files_to_modify: z.array(z.object({ path: z.string(), change: z.string() })).default([]),
  follow_pattern: z.object({ reference_file: z.string(), why: z.string() }),
  test_scenarios: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      type: z.enum(["unit", "integration", "e2e"]).default("unit"),
      description: z.string().default(""),
    }),
  ),
  constraints: z.object({
    max_files_changed: z.number().positive(),
    max_lines_added: z.number().nonnegative(),
    test_framework: z.string().default(""),
    forbidden_patterns: z.array(z.string()).default([]),
  }),
  acceptance_criteria: z.array(z.string()),
  out_of_scope: z.array(z.string()).default([]),
  tests_to_change: z.array(TestChange).default([]),
  decisions: z.array(z.string()).default([]),
});
export type DevelopmentBrief = z.infer<typeof DevelopmentBrief>;

export const pathsOf = (brief: DevelopmentBrief): string[] =>
  [...brief.files_to_create, ...brief.files_to_modify].map(({ path }) => path);

import * as z from "zod";

export const Flow = z.enum(["feature", "bugfix", "refactor", "upgrade", "security", "docs", "question"]);
export type Flow = z.infer<typeof Flow>;

export const Size = z.enum(["small", "medium", "large", "architectural"]);
export type Size = z.infer<typeof Size>;

export const Triage = z.object({
  flow: Flow,
  size: Size,
  team: z.boolean().nullish(),
  runtime: z.boolean().nullish(),
  operations: z.boolean().nullish(),
  principal: z.boolean().nullish(),
  question: z.string().nullish(),
});
export type Triage = z.infer<typeof Triage>;

import * as z from "zod";

export const FindingCode = z.enum([
  "brief-invalid",
  "out-of-scope",
  "forbidden-pattern",
  "over-limit",
  "check-failed",
  "regression",
  "tests-not-red",
  "tests-weakened",
  "tests-too-weak",
  "scenario-untested",
  "secret-in-patch",
  "review",
]);

/** Why a brief or a patch was sent back. `message` is read by the model that must mend it, and by people. */
export const Finding = z.object({
  code: FindingCode,
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  test_id: z.string().optional(),
  suggestion: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;

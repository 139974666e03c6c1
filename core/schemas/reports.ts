import * as z from "zod";
import { DevelopmentBrief } from "./brief.ts";

// What one agent hands another is bounded, so that a long conversation reaches the next as a short report.
const Line = z.string().max(600);
const Lines = z.array(Line).max(8);

export const Research = z.object({ patterns: Lines, libraries: Lines, pitfalls: Lines, edge_cases: Lines });
export type Research = z.infer<typeof Research>;

export const ExplorerReport = z.object({
  answer: z.string().max(1500),
  places: z.array(z.object({ file: z.string(), line: z.number(), note: z.string().max(200) })).max(12),
});
export type ExplorerReport = z.infer<typeof ExplorerReport>;

export const DecisionMemo = z.object({
  decision: Line,
  because: z.string().max(1200),
  rejected: z.array(Line).max(3),
  overruled_findings: z.array(z.string()).max(10).default([]),
});
export type DecisionMemo = z.infer<typeof DecisionMemo>;

/** A Tech Lead's brief may also say how the work divides, and what it could not settle. */
export const TeamBrief = DevelopmentBrief.extend({
  parts: z
    .array(
      z.object({
        persona: z.string(),
        depends_on: z.array(z.string()).default([]),
        scenarios: z.array(z.string()).default([]),
        test_files: z.array(z.string()).default([]),
      }),
    )
    .default([]),
  open_question: Line.nullish(),
});
export type TeamBrief = z.infer<typeof TeamBrief>;

export const ReviewFinding = z.object({
  file: z.string(),
  line: z.number(),
  message: Line,
  /** Two lenses that want to remove and to keep the same line conflict. */
  action: z.enum(["change", "add", "remove"]).default("change"),
  /** How large the fix is, which picks who makes it. */
  size: z.enum(["small", "medium", "architectural"]).default("small"),
});
export type ReviewFinding = z.infer<typeof ReviewFinding>;

export const CriterionAnswer = z.object({ verdict: z.enum(["met", "unmet"]), evidence: Line });
export const Resolution = z.object({ status: z.enum(["fixed", "refuted", "open"]), evidence: Line });

export const MAX_FINDINGS = 8;

export const LedgerEntry = ReviewFinding.extend({
  id: z.string(),
  lens: z.string(),
  status: z.enum(["open", "fixed", "refuted", "deferred"]),
  evidence: z.string().optional(),
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;

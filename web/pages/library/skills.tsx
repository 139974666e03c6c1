import type { ReactNode } from "react";
import { Link } from "wouter";
import type * as z from "zod";
import type { Measures, SkillList } from "#core/library/schemas.ts";
import { useGet } from "../../api/hooks.ts";
import { count, money, pageOf } from "../../ui/format.ts";
import { Intro, Table } from "../../ui/layout.tsx";
import { Badge } from "../../ui/marks.tsx";
import { Loaded } from "../../ui/states.tsx";

export const MEASURES = ["Tasks", "First try", "Attempts", "Briefs sent back", "Merged", "Cost"];

const percent = (rate: number): string => `${Math.round(rate * 100)}%`;
const tenths = (mean: number): string => mean.toFixed(1);
const shown = (value: number | null, format: (value: number) => string): string =>
  value === null ? "" : format(value);

/** The cells under `MEASURES`. A figure with no sample is left empty. */
export const cellsOf = (measures: Measures): ReactNode[] => [
  count(measures.tasks) + (measures.ended_badly ? ` (${measures.ended_badly} ended badly)` : ""),
  shown(measures.first_attempt_pass_rate, percent),
  shown(measures.mean_attempts, tenths),
  shown(measures.mean_briefs_sent_back, tenths),
  shown(measures.merge_rate, (rate) => `${percent(rate)} of ${measures.decided}`),
  shown(measures.mean_usd, money),
];

export function Skills(): ReactNode {
  return (
    <>
      <Intro text="Each agent's mission, and how the version in force has done. Figures are means per task." />
      <Loaded query={useGet<z.infer<typeof SkillList>>("/skills")}>
        {({ skills }) => (
          <Table
            head={["Skill", ...MEASURES]}
            rows={skills.map(({ name, customised, measures }) => [
              <span key="name" className="line wrap">
                <Link className="link" href={pageOf("/library/skills", name)} data-row>
                  {name}
                </Link>
                {customised && <Badge tone="accent">Yours</Badge>}
                {measures.worse.length > 0 && <Badge tone="bad">Doing worse</Badge>}
              </span>,
              ...cellsOf(measures),
            ])}
          />
        )}
      </Loaded>
    </>
  );
}

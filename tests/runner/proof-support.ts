import { OPERATIONS } from "#core/runner/operations.ts";
import { prove } from "../../containers/runner/proof/prove.ts";
import { setUp } from "./support.ts";

/** A repository on which patches, given as whole files, can be proved. Each claim gets a scenario of its own. */
export async function proving(files) {
  const { commit, job, patch } = await setUp(files);
  return async (
    changes,
    claims: [file: string, name: string][] = [],
    { flow = "feature", leave = [], brief = {} } = {},
  ) => {
    const tests = claims.map(([file, name], index) => ({ scenario: `t${index + 1}`, file, name }));
    const input = OPERATIONS.prove.input.parse({
      commit,
      patch: await patch(changes),
      flow,
      tests,
      brief: {
        feature_summary: "A change",
        follow_pattern: { reference_file: "", why: "" },
        test_scenarios: tests.map(({ scenario, name }) => ({ id: scenario, name })),
        constraints: { max_files_changed: 9, max_lines_added: 999 },
        acceptance_criteria: [],
        tests_to_change: leave.map(([file, name]) => ({ file, name, why: "The request asks for it." })),
        ...brief,
      },
    });
    const output = OPERATIONS.prove.output.parse(await prove(input, job));
    return { ...output, codes: [...new Set(output.findings.map(({ code }) => code))] };
  };
}

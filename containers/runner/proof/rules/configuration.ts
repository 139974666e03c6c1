import type { TestChange } from "#core/schemas/brief.ts";
import type { Finding } from "#core/schemas/finding.ts";
import type { Outcome } from "../trial.ts";

/**
 * A patch may not change what it is judged by. Where that is the request itself, the brief lists the file, and since
 * no run can vouch for such a change, a person decides.
 */
export function judgeConfiguration(changes: { file: string; what: string }[], granted: TestChange[]): Outcome {
  const isGranted = ({ file }: { file: string }): boolean => granted.some((entry) => entry.file === file);
  const suggestion =
    "Leave the checks' commands and settings as they are. Only the brief's `tests_to_change` can list such a file.";
  return {
    findings: changes
      .filter((change) => !isGranted(change))
      .map(
        ({ file, what }): Finding => ({
          code: "tests-weakened",
          message: `${file} changes what the checks run or accept: ${what}`,
          file,
          suggestion,
        }),
      ),
    gaps: changes
      .filter(isGranted)
      .map(({ file, what }) => `${file} changes, with leave, what the checks run or accept: ${what}`),
  };
}

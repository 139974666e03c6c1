import { existsSync } from "node:fs";
import { join } from "node:path";

/** What `.ci/<installer>` provides. Where it is missing, `need(context)` skips the test, or fails it in CI. */
export function installed(path, installer) {
  const file = join(process.env.TEST_TOOLS ?? "/var/tmp/agentikas-test-tools", path);
  const present = existsSync(file);
  function need({ skip }) {
    const reason = `${file} is missing. Run .ci/${installer}.`;
    if (!present && process.env.CI) throw new Error(reason);
    if (!present) skip(reason);
  }
  return { file, present, need };
}

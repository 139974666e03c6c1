import { readChange } from "../../containers/runner/proof/change.ts";

/** Each entry is a path, with its text before and after. */
export function change(...files: [string, string | undefined, string | undefined][]) {
  const read = async (side, wanted) => {
    const text = files.find(([path]) => path === wanted)?.[side];
    return text === undefined ? undefined : Buffer.from(text);
  };
  return readChange({ read }, { base: 1, patched: 2 }, { files: files.map(([path]) => ({ path })) }, new Map());
}

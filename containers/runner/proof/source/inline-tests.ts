import { field, parseSource, type Source, type Splice, type Syntax, spliced, walk } from "./syntax.ts";

/** Rust keeps tests in the file that they test, so that there a file is parted by syntax node. */
export const holdsInlineTests = (path: string): boolean => path.endsWith(".rs");

export const isTestItem = (node: Syntax): boolean =>
  node.type === "decorated_definition" &&
  node.children.some(({ text }) => /^#\[(cfg\((all\()?test\b|(\w+::)*(rs)?test\b)/.test(text));

const blanked = (text: string): string => text.replace(/[^\n]/g, "");

/** The file without its tests, every line where it was. */
export const codeOnly = (text: string, { root }: Source): string =>
  spliced(
    text,
    walk(root, isTestItem)
      .filter(isTestItem)
      .map((item) => ({ ...item, text: blanked(item.text) })),
  );

const moduleOf = (node: Syntax): Syntax | undefined => {
  const item = node.type === "decorated_definition" ? node.children.at(-1) : node;
  return item?.type === "mod_item" && !isTestItem(node) ? item : undefined;
};

/** The file with its test items alone, inside the modules that hold them. */
export function testsOnly(node: Syntax): Syntax {
  const children = node.children.flatMap((child) => {
    const module = moduleOf(child);
    const body = field(module, "body");
    if (!module || !body) return isTestItem(child) ? [child] : [];
    const kept = testsOnly(body);
    return kept.children.length > 0 ? [{ ...module, children: [field(module, "name") as Syntax, kept] }] : [];
  });
  return { ...node, children };
}

function grafts(host: Syntax, donor: Syntax | undefined, end: number): Splice[] {
  const own = host.children.flatMap((child): Splice[] => {
    if (isTestItem(child)) return [{ ...child, text: "" }];
    const [name, body] = [field(moduleOf(child), "name"), field(moduleOf(child), "body")];
    const twin = donor?.children.map(moduleOf).find((module) => field(module, "name")?.text === name?.text);
    return body ? grafts(body, field(twin, "body"), body.end - 1) : [];
  });
  const tests = donor?.children.filter(isTestItem) ?? [];
  return [...own, { start: end, end, text: tests.map((item) => `\n${item.text}\n`).join("") }];
}

/** The code of one version of a file with the tests of another. */
export async function withTestsOf(path: string, code: string, tests: string): Promise<string> {
  const [host, donor] = await Promise.all([parseSource(path, code), parseSource(path, tests)]);
  return host && donor ? spliced(code, grafts(host.root, donor.root, code.length)) : code;
}

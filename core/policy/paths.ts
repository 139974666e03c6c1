import picomatch from "picomatch/posix.js";

/** As picomatch would answer, from one expression, because this is asked of every path of a large repository. */
export function anyOf(globs: string[], options: picomatch.PicomatchOptions): (path: string) => boolean {
  const pattern = new RegExp(globs.map((glob) => picomatch.makeRe(glob, options).source).join("|") || "(?!)");
  const literal = new Set(globs);
  return (path) => path !== "" && (literal.has(path) || pattern.test(path));
}

/** Globs from the root. Dot files match, and a folder covers what is in it. */
export function matcher(globs: readonly string[]): (path: string) => boolean {
  const bare = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, "")).filter(Boolean);
  return anyOf([...bare, ...bare.map((glob) => `${glob}/**`)], { dot: true });
}

export const isTestPath = matcher([
  "**/{test,tests,__tests__,spec,__snapshots__,__mocks__,__fixtures__,testdata}",
  "**/*.{test,spec,test-d,tst}.*",
  "**/{test.{js,cjs,mjs,ts,py},tests.{py,rs},test-d}",
  "**/*_{test,spec}.{js,cjs,mjs,ts}",
  "**/{test_*.py,*_test.py,conftest.py,*_test.go,*.snap}",
]);

export const isDocPath = matcher([
  "**/*.{md,markdown,rst,adoc}",
  "{doc,docs}/**/*.{txt,mdx,png,jpg,gif,svg}",
  "**/{README,LICENSE,LICENCE,CHANGELOG,NOTICE,AUTHORS}{,.txt}",
]);

export const isStylePath = matcher(["**/*.{css,scss,sass,less}"]);

export const isLockfile = matcher([
  "**/{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,yarn.lock,uv.lock,poetry.lock,go.sum,Cargo.lock}",
]);

export const isManifest = matcher(["**/{package.json,pyproject.toml,setup.cfg,requirements*.txt,go.mod,Cargo.toml}"]);

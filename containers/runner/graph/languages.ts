import { type Language, languageOf } from "../syntax/parse.ts";
import { isComponent } from "./components.ts";
import { go } from "./imports/go.ts";
import { javascript } from "./imports/javascript.ts";
import type { ImportRules } from "./imports/layout.ts";
import { php } from "./imports/php.ts";
import { python } from "./imports/python.ts";
import { rust } from "./imports/rust.ts";
import { goShape, javascriptShape, pythonShape, type Shape } from "./shapes.ts";

/**
 * Per language, the files in `queries/` that find its symbols and imports, and the rules that resolve the imports.
 * Rust and PHP have no shape, because nearly every block of theirs names something that counts as an import.
 */
export const LANGUAGES: Record<Language, { queries: string[]; imports: ImportRules; shape?: Shape }> = {
  javascript: { queries: ["javascript", "javascript-only"], imports: javascript, shape: javascriptShape },
  typescript: { queries: ["javascript", "typescript"], imports: javascript, shape: javascriptShape },
  tsx: { queries: ["javascript", "typescript"], imports: javascript, shape: javascriptShape },
  python: { queries: ["python"], imports: python, shape: pythonShape },
  go: { queries: ["go"], imports: go, shape: goShape },
  rust: { queries: ["rust"], imports: rust },
  php: { queries: ["php"], imports: php },
};

/** The language that the graph reads `path` as. */
export const languageIn = (path: string): Language | undefined => (isComponent(path) ? "typescript" : languageOf(path));

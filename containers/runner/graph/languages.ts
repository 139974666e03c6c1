import type { Language } from "../syntax/parse.ts";
import { go } from "./imports/go.ts";
import { javascript } from "./imports/javascript.ts";
import type { ImportRules } from "./imports/layout.ts";
import { php } from "./imports/php.ts";
import { python } from "./imports/python.ts";
import { rust } from "./imports/rust.ts";

/** Per language, the files in `queries/` that find its symbols and imports, and the rules that resolve the imports. */
export const LANGUAGES: Record<Language, { queries: string[]; imports: ImportRules }> = {
  javascript: { queries: ["javascript"], imports: javascript },
  typescript: { queries: ["javascript", "typescript"], imports: javascript },
  tsx: { queries: ["javascript", "typescript"], imports: javascript },
  python: { queries: ["python"], imports: python },
  go: { queries: ["go"], imports: go },
  rust: { queries: ["rust"], imports: rust },
  php: { queries: ["php"], imports: php },
};

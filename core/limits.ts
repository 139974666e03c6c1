const KIB = 1024;
const MIB = 1024 * KIB;

/** Every stated limit. `docs/limits.md` says what happens past each. */
export const LIMITS = {
  messageChars: 64_000,
  bodyBytes: 1 * MIB,
  webhookBytes: 25 * MIB,
  /** A file that can be read or edited. Larger ones are carried along untouched. */
  fileBytes: 8 * MIB,
  patchBytes: 8 * MIB,
  patchFiles: 500,
  repositoryFiles: 500_000,
  /** What is kept of one command's output: its start and its end. */
  logBytes: 1 * MIB,
  toolResultChars: 24_000,
  toolCallsPerTurn: 10,
} as const;

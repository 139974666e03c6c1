import * as z from "zod";

/** A failure as plain data, so that it crosses bindings and processes unchanged. */
export const Failure = z.object({
  code: z.string(),
  /** Names the cause and, where there is one, the remedy. */
  message: z.string(),
  /** Whether the same call may succeed later with nothing changed. */
  retry: z.boolean().default(false),
  retry_after_ms: z.number().optional(),
});
export type Failure = z.infer<typeof Failure>;

export class AgentikasError extends Error {
  readonly failure: Failure;

  constructor(code: string, message: string, options: { retry?: boolean; retry_after_ms?: number } = {}) {
    super(message);
    this.failure = { code, message, retry: false, ...options };
  }

  static from({ code, message, ...options }: Failure): AgentikasError {
    return new AgentikasError(code, message, options);
  }
}

/** An error that nobody named is most often a dropped connection or a restart, so it is worth another try. */
export function failureOf(error: unknown): Failure {
  if (error instanceof AgentikasError) return error.failure;
  return { code: "internal", message: error instanceof Error ? error.message : String(error), retry: true };
}

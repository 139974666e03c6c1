import { type Failure, failureOf } from "#core/errors.ts";
import { log } from "#core/log.ts";

/** A failure as a caller may see it. One that nobody named goes to the log instead. */
export function shownFailure(error: unknown, tenant?: string): Failure {
  const failure = failureOf(error);
  if (failure.code !== "internal") return failure;
  log("request-failed", { tenant, stack: error instanceof Error ? error.stack : failure.message });
  return { ...failure, message: "Something went wrong here. The log has the cause." };
}

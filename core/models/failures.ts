import { AgentikasError } from "../errors.ts";
import type { ModelChoice } from "../steps/turn.ts";
import { clip } from "../text.ts";

/** What the errors of both client libraries have in common. */
export interface ApiFailure {
  message: string;
  status?: number;
  headers?: Headers;
  type?: string | null;
  errorCode?: string | null;
}

const OUT_OF_MONEY = /credit balance|spend limit|usage limits|spend_limit_reached|billing_error/i;
const TOO_LONG = /prompt is too long|exceed_context_size|context (size|length|window)/i;
const PERMANENT_TYPES = ["invalid_request_error", "authentication_error", "permission_error", "not_found_error"];

/** Sorts a provider's error by what can be done about it. */
export function modelError(
  choice: ModelChoice,
  { message, status, headers, type, errorCode }: ApiFailure,
): AgentikasError {
  const said = clip(choice.api_key ? message.replaceAll(choice.api_key, "[key]") : message, 400);
  const live = choice.mode === "live";
  const who = live ? "Anthropic" : "The local model server";
  const signals = `${message} ${type} ${errorCode}`;
  if (status === 402 || OUT_OF_MONEY.test(signals)) {
    return new AgentikasError(
      "model-balance",
      `${who} has no credit left for this key. Add credit or raise the spend limit in its billing settings. It said: ${said}`,
    );
  }
  if (status === 401 || status === 403) {
    const setting = live ? "ANTHROPIC_API_KEY" : "LOCAL_LLM_API_KEY";
    return new AgentikasError(
      "model-auth",
      `${who} refused the API key. Set a valid ${setting}, or the tenant's own key. It said: ${said}`,
    );
  }
  if (status === 404) {
    const setting = live ? "`tiers` in team.yaml" : "LOCAL_LLM_URL and LOCAL_LLM_MODEL";
    return new AgentikasError(
      "model-unknown",
      `${who} does not serve "${choice.model}". Check ${setting}. It said: ${said}`,
    );
  }
  if (status === 413 || (status !== 429 && TOO_LONG.test(signals))) {
    return new AgentikasError("context-full", `The prompt is too long for ${choice.model}. It said: ${said}`);
  }
  const transient = status ? [408, 409, 429].includes(status) || status >= 500 : !PERMANENT_TYPES.includes(type ?? "");
  if (!transient) return new AgentikasError("model-rejected", `${who} refused the request: ${said}`);
  const seconds = Number(headers?.get("retry-after"));
  const remedy = live ? "" : " Check that it runs at LOCAL_LLM_URL.";
  return new AgentikasError("model-outage", `${who} is not answering: ${said}${remedy}`, {
    retry: true,
    ...(seconds > 0 && { retry_after_ms: seconds * 1000 }),
  });
}

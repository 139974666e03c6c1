import { AgentikasError } from "../errors.ts";
import { type AgentName, modeVariable } from "../steps/contract.ts";
import type { Mode, ModelChoice } from "../steps/turn.ts";
import type { Team } from "../team/schema.ts";
import type { Tenant } from "../tenants/settings.ts";
import { FREE, priceOf } from "./cost.ts";
import { HOW_TO_CONFIGURE } from "./mock.ts";

/** The installation's models. Each agent may also have its own mode, such as `INVESTIGATOR_MODE`. */
export interface ModelEnv {
  AGENTIKAS_MODE?: Mode;
  ANTHROPIC_API_KEY?: string;
  ANTHROPIC_BASE_URL?: string;
  LOCAL_LLM_URL?: string;
  LOCAL_LLM_MODEL?: string;
  LOCAL_LLM_API_KEY?: string;
  LOCAL_LLM_CONTEXT?: string;
}

/** Far below what the models take: a longer conversation costs more than starting afresh from what is staged. */
const LIVE_CONTEXT_TOKENS = 200_000;
const LOCAL_CONTEXT_TOKENS = 32_768;

function notConfigured({ id, policy }: Tenant, what: string): AgentikasError {
  const own = `\`agentikas models --tenant ${id}\`, or in the console's settings.`;
  const remedy = policy.operator_models
    ? `${HOW_TO_CONFIGURE} A tenant can also set its own with ${own}`
    : `This tenant may not use the installation's models. Set its own with ${own}`;
  return new AgentikasError("model-not-configured", `${what} ${remedy}`);
}

const sharedWith = (tenant: Tenant, env: ModelEnv): ModelEnv => (tenant.policy.operator_models ? env : {});

/** Nothing falls back to `mock`: it is used only where it is named. */
export function modeOf(env: ModelEnv, tenant: Tenant, agent: AgentName): Mode {
  const shared = sharedWith(tenant, env);
  const mode =
    tenant.settings.mode ??
    (shared as Record<string, Mode | undefined>)[modeVariable(agent)] ??
    shared.AGENTIKAS_MODE ??
    ((tenant.secrets.anthropic_api_key ?? shared.ANTHROPIC_API_KEY) ? "live" : undefined) ??
    ((tenant.settings.local_llm ?? shared.LOCAL_LLM_URL) ? "local" : undefined);
  if (!mode) throw notConfigured(tenant, "No model is configured.");
  return mode;
}

/** The installation's keys go only to the installation's addresses. */
export function chooseModel(env: ModelEnv, tenant: Tenant, team: Team, mode: Mode, seat: string): ModelChoice {
  const { settings, secrets } = tenant;
  const shared = sharedWith(tenant, env);
  if (mode === "mock") return { mode, model: "recording", context_tokens: LIVE_CONTEXT_TOKENS, price: FREE };
  if (mode === "local") {
    const { url, model, context_tokens, api_key } = settings.local_llm
      ? { ...settings.local_llm, api_key: secrets.local_llm_api_key }
      : {
          url: shared.LOCAL_LLM_URL,
          model: shared.LOCAL_LLM_MODEL,
          context_tokens: Number(shared.LOCAL_LLM_CONTEXT),
          api_key: shared.LOCAL_LLM_API_KEY,
        };
    if (!url || !model) throw notConfigured(tenant, "The mode is local, but no server and model are named.");
    return { mode, url, model, api_key, context_tokens: context_tokens || LOCAL_CONTEXT_TOKENS, price: FREE };
  }
  const api_key = secrets.anthropic_api_key ?? (settings.anthropic_base_url ? undefined : shared.ANTHROPIC_API_KEY);
  if (!api_key) throw notConfigured(tenant, "The mode is live, but there is no Anthropic API key.");
  const tier = team.roster[seat] as string;
  const model = settings.tiers[tier] ?? (team.tiers[tier] as string);
  const url = settings.anthropic_base_url ?? env.ANTHROPIC_BASE_URL;
  return { mode, url, model, api_key, context_tokens: LIVE_CONTEXT_TOKENS, price: priceOf(team.prices, model) };
}

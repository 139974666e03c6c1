const schemaOf = (call, name) => {
  const tool = call.request.tools.find((candidate) => (candidate.name ?? candidate.function.name) === name);
  return tool.input_schema ?? tool.function.parameters;
};

/** A review that meets every criterion and resolves every finding, unless the script says otherwise. */
function filledReview(call, review) {
  const { criteria, resolutions } = schemaOf(call, "submit_review").properties;
  const each = (list, answer) => list && Array.from({ length: list.minItems ?? 0 }, () => answer);
  return {
    criteria: each(criteria, { verdict: "met", evidence: "Shown by its test." }),
    resolutions: each(resolutions, { status: "fixed", evidence: "Changed as asked." }),
    ...review,
  };
}

const UNSCRIPTED = {
  triage: { flow: "feature", size: "small" },
  map: { conventions: "Functions are exported by name." },
  research: { patterns: [], libraries: [], pitfalls: [], edge_cases: [] },
  review: { findings: [] },
};

/** Answers with a whole reply, where a script would give only a tool's input. */
export const reply = (whole) => ({ whole });
export const calling = (name, input) => reply({ tools: [{ name, input }] });

/** A scripted answer that is held back until `release`. */
export function held(value) {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(() => promise.then(() => value), { release: resolve });
}

/**
 * Answers each call with `script[name]` as the input of the `submit_<name>` tool on offer. A list gives its items in
 * turn and then repeats the last; a function gets the call. A solo developer hands in `brief` and `patch` at once, and
 * only `patch` after that. A ruling on old tests is `leave`, by default what the script's brief lists.
 */
export function scripted(script) {
  const counts = {};
  async function next(name, call) {
    let value =
      script[name] ??
      (name === "leave" ? { tests_to_change: [script.brief].flat()[0]?.tests_to_change } : UNSCRIPTED[name]);
    counts[name] = (counts[name] ?? 0) + 1;
    if (Array.isArray(value)) value = value[Math.min(counts[name], value.length) - 1];
    return typeof value === "function" ? value(call) : value;
  }
  return async (call) => {
    let names = call.tools.filter((name) => name.startsWith("submit_")).map((name) => name.slice("submit_".length));
    const briefed = call.prompt.includes("Brief accepted.") || call.prompt.includes("<brief>");
    if (names.includes("patch") && briefed && !call.last.includes("hand in a new brief")) names = ["patch"];
    const tools = [];
    for (const name of names) {
      const ruling = name === "brief" && !schemaOf(call, "submit_brief").properties.feature_summary;
      const input = await next(ruling ? "leave" : name, call);
      if (input?.whole)
        return tools.length && input.whole.tools
          ? { ...input.whole, tools: [...tools, ...input.whole.tools] }
          : input.whole;
      if (input) tools.push({ name: `submit_${name}`, input: name === "review" ? filledReview(call, input) : input });
    }
    return tools.length ? { tools } : { text: "I have nothing to hand in." };
  };
}

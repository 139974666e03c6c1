/** `target`, with `count` told of each call of its methods. */
const watched = (target, count) =>
  new Proxy(target, {
    get(_, name) {
      const member = target[name];
      return typeof member === "function" ? (...input) => count(name, member.apply(target, input)) : member;
    },
  });

/** The bindings, counting what Cloudflare limits for one invocation and the local runtime does not. */
export function metered({ INDEX, RECORDS, ARTIFACTS }) {
  const used = { queries: 0, objects: 0 };
  function query(name, result) {
    if (name === "prepare" || name === "bind") return watched(result, query);
    if (["batch", "all", "first", "run"].includes(name)) used.queries++;
    return result;
  }
  function object(_name, result) {
    used.objects++;
    return result;
  }
  return {
    used,
    env: { INDEX: watched(INDEX, query), RECORDS: watched(RECORDS, query), ARTIFACTS: watched(ARTIFACTS, object) },
  };
}

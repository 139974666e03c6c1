// Runs inside a Worker, and counts what Cloudflare limits and the local runtime does not.
const peaks = new Map();
let boundIsWatched = false;

export function peak(name, value) {
  if (value <= (peaks.get(name) ?? 0)) return;
  peaks.set(name, value);
  console.log(JSON.stringify({ peak: name, value }));
}

export const bytesOf = (value) => Buffer.byteLength(typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function watchBound(database) {
  if (boundIsWatched) return;
  boundIsWatched = true;
  const statement = Object.getPrototypeOf(database.prepare("SELECT 1"));
  const { bind } = statement;
  statement.bind = function (...values) {
    peak("bound parameters", values.length);
    peak("row bytes", bytesOf(values));
    return bind.apply(this, values);
  };
}

/** `env` with its calls counted, from now or from the last `restart()`. */
export function metered(env, services) {
  let counts = {};
  function count(name) {
    counts[name] = (counts[name] ?? 0) + 1;
    peak(name, counts[name]);
  }
  function note(binding, method, [first, , options]) {
    count("subrequests");
    if (services.includes(binding)) count("Worker calls");
    if (method === "prepare") {
      count("queries");
      peak("statement bytes", bytesOf(first));
    }
    if (binding === "ARTIFACTS" && method === "put") {
      peak("key bytes", bytesOf(first));
      peak("metadata bytes", bytesOf(options?.customMetadata));
    }
  }
  watchBound(env.INDEX);
  const watched = Object.entries(env).map(([binding, target]) => {
    const get =
      (_, method) =>
      (...args) => {
        note(binding, method, args);
        return target[method](...args);
      };
    return [binding, typeof target === "string" ? target : new Proxy({}, { get })];
  });
  const restart = () => {
    counts = {};
  };
  return { env: Object.fromEntries(watched), restart };
}

# Published npm packages. Agentikas gets `base` and the request; the tests that differ in `solution` judge the result.

- name: collapse-empty
  package: json-stable-stringify
  base: 1.2.1
  solution: 1.3.0
  # It asks for `next`, a nightly build that moves and that mirrors lack.
  pin: { typescript: 5.8.3 }
  request: >-
    Indented output spreads an empty array or object across two lines. I want to opt out of that: with the new option
    `collapseEmpty: true` they come out as `[]` and `{}`. Output stays as it is when the option is absent. Throw a
    TypeError if it is given and is not a boolean.

- name: null-constructor
  package: secure-json-parse
  base: 4.0.0
  solution: 4.1.0
  request: >-
    Parsing `{"constructor": null}` crashes with a TypeError. That text is harmless, so whichever `constructorAction` is
    set, the result should be the object `{ constructor: null }`.

- name: queue-abort
  package: fastq
  base: 1.19.1
  solution: 1.20.0
  request: >-
    Queues need an `abort()` method that empties them and tells the callers. Every task that has not started is called
    back with `new Error('abort')`, which a promise queue turns into a rejection. If an error handler was registered
    through `queue.error()`, it gets that error together with the task. As with `kill()`, `drain` goes back to its
    default and is not called. Cover it in the typings and the README too.

- name: ipv6-subnet
  package: "@fastify/rate-limit"
  base: 11.1.0
  solution: 11.2.0
  request: >-
    One IPv6 client owns a whole prefix, so it can escape the limit by changing address. The default key should be the
    client's subnet. Export `normalizeIP(ip, ipv6Subnet = 64)` and build the default key generator on it, with a new
    plugin option `ipv6Subnet`. It masks an IPv6 address to that many bits and writes it in the canonical short form, so
    `normalizeIP('2001:db8:abcd:12::1', 48)` gives `'2001:db8:abcd::'`. A length that is not within 0 to 128 means 64.
    An IPv4-mapped address, written as `::ffff:192.0.2.1` or as `::ffff:c000:0201`, gives the plain IPv4 address. Any
    other input is just put in lower case. Parse addresses with the `ip-address` package, and bring the typings and the
    README up to date.

import { HOME_DIR } from "../context.ts";
import type { Service } from "./config.ts";
import { PROBES_DIR } from "./probes.ts";
import { quote } from "./text.ts";
import { POSTGRES_BINS } from "./tools.ts";

/** The exit code of a command whose services did not start. */
export const SERVICE_FAILED = 97;

const POSTGRES_DATA = `${HOME_DIR}/.postgres`;
const POSTGRES_PATH = `PATH="$PATH:$(ls -d ${POSTGRES_BINS} 2>/dev/null | tail -n 1)"`;

const builtIn = (services: Service[], name: string) =>
  services.find((service) => service.name === name && !service.command);

export const serviceTools = (services: Service[]): string[] => [
  ...(builtIn(services, "redis") ? ["redis-server"] : []),
  ...(builtIn(services, "postgres") ? ["initdb"] : []),
];

/** What can be done once and kept as a layer. */
export const servicePreparation = (services: Service[]): string | undefined =>
  builtIn(services, "postgres") &&
  `${POSTGRES_PATH}; initdb --no-sync --auth=trust --username=postgres --encoding=UTF8 --locale=C -D ${POSTGRES_DATA}`;

function start({ name, command, port }: Service, log: string): string {
  const background = (script: string, on: number) =>
    `sh -c ${quote(script)} >${log} 2>&1 </dev/null & node ${PROBES_DIR}/await-port.cjs ${on} $!`;
  if (command) return background(command, Number(port));
  if (name === "redis") {
    return background(`exec redis-server --port ${port ?? 6379} --save '' --dir /tmp`, port ?? 6379);
  }
  const control = `pg_ctl -D ${POSTGRES_DATA}`;
  return [
    `${POSTGRES_PATH}; export PGHOST=127.0.0.1 PGPORT=${port ?? 5432} PGUSER="\${PGUSER:-postgres}"`,
    `trap '${control} stop -m fast >/dev/null 2>&1' EXIT; chmod 700 ${POSTGRES_DATA}`,
    `${control} start -w -l ${log} -o '-F -k /tmp' >/dev/null`,
  ].join("; ");
}

/** Shell lines that start each service and wait for it. Every command has a network of its own, so each needs them. */
export const startServices = (services: Service[]): string[] =>
  services.map((service, index) => {
    const log = `/tmp/service-${index}.log`;
    const complaint = quote(`The service "${service.name}" of agentikas.toml did not start:`);
    return `${start(service, log)} || { echo ${complaint}; tail -n 20 ${log}; exit ${SERVICE_FAILED}; }`;
  });

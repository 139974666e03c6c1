// Runs inside confinement, where the proxy is only a Unix socket: offers it on a port, then runs the command.
import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";

const [socket = "", port, program = "", ...args] = process.argv.slice(2);

createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
  const proxy = connect({ path: socket, allowHalfOpen: true });
  client.on("error", () => proxy.destroy()).pipe(proxy);
  proxy.on("error", () => client.destroy()).pipe(client);
}).listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});

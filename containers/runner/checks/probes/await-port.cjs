// Succeeds once a port accepts connections; fails if the process that should open it dies or takes a minute.
const { connect } = require("node:net");

const [port, pid] = process.argv.slice(2).map(Number);
const endsAt = Date.now() + 60_000;

function knock() {
  connect({ port: Number(port), host: "localhost", autoSelectFamily: true }, () => process.exit(0)).on("error", () => {
    try {
      process.kill(Number(pid), 0);
    } catch {
      process.exit(1);
    }
    if (Date.now() > endsAt) process.exit(1);
    setTimeout(knock, 15);
  });
}
knock();

// What every JavaScript probe shares. Events are written at once, so they survive process.exit and a kill.
const { appendFileSync, readFileSync } = require("node:fs");

const { AGENTIKAS_REPORT: report, AGENTIKAS_SELECTION: selectionFile } = process.env;
// A process that a test starts inherits our flags, and must not write to our report.
delete process.env.AGENTIKAS_REPORT;
const { stringify } = JSON;

/** @param {import("../suites/events.ts").TestEvent} event */
exports.emit = (event) => {
  if (report) appendFileSync(report, `${stringify({ ...event, message: event.message?.slice(0, 16_000) })}\n`);
};

/** @type {{only?: string[], skip: string[]}} */
const selection = selectionFile ? JSON.parse(readFileSync(selectionFile, "utf8")) : { skip: [] };

/** @param {string} file */
exports.isSkipped = (file) => selection.skip.includes(file);

/** @param {string} file */
exports.isSelected = (file) => !exports.isSkipped(file) && (selection.only?.includes(file) ?? true);

/** @param {unknown} error */
exports.describe = (error) => {
  const { message = "", stack = "" } = Object(error);
  const text = String(stack).includes(message) ? String(stack) : `${message}\n${stack}`;
  return text.replace(/\n\s+at .*(node:|node_modules|\.agentikas).*/g, "") || String(error);
};

// Narrows what jest found, so that the repository's own patterns still apply. Jest 30 wants paths, older ones objects.
const { isSelected } = require("./events.cjs");

/** @param {string[]} paths */
module.exports = async (paths) => ({ filtered: paths.filter(isSelected).flatMap((test) => [test, { test }]) });

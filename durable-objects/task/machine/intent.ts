// A person's words are sorted by rule, not by a model: an approval must not be something that can be misread.

const only = (words: string): RegExp => {
  const word = `(?:${words})`;
  const filler =
    "(?:please|thanks|thank you|now|anyway|it|this|that|them|the|task|plan|brief|as|a|draft|unproven|and|for me)";
  return new RegExp(`^(?:please )?${word}(?: (?:${word}|${filler}))*$`);
};

const YES = "yes|y|yep|ok|okay|go|go ahead|go on|proceed|continue";

const INTENTS = {
  cancel: only("cancel|stop|abort|never mind|nevermind"),
  approve: only(`${YES}|approve|approved|lgtm|looks good|looks good to me|ship|👍`),
  retry: only("retry|try again|resume|fixed|done"),
  publish: only(`${YES}|approve|approved|publish|draft|ship`),
  defer: only(`${YES}|defer|publish|approve|approved|findings`),
  allow: only("allow|grant|yes"),
  status: only(
    "status|progress|any news|any update|how is it going|hows it going|what is the status|whats the status|are you done|is it done",
  ),
};

export function means(text: string, intent: keyof typeof INTENTS): boolean {
  // "Approve?" asks; it does not approve.
  if (text.includes("?") && intent !== "status") return false;
  const words = text
    .toLowerCase()
    .replace(/['’]/g, "")
    .replace(/[\s.,!?;:"`*/-]+/g, " ")
    .trim();
  return INTENTS[intent].test(words);
}

/** "I raised the cap, resume" reports a mend; it is no correction. */
export const endsInRetry = (text: string): boolean =>
  /^[^\n]{0,100}[,.;:!] *(please |now |so )*(retry|resume|try again)( now| please)*[.!]?$/i.test(text.trim());

/** A polite instruction ends in a question mark too. */
export const isQuestion = (text: string): boolean =>
  /\?\s*$/.test(text) &&
  !/^\s*((can|could|would|will) (you|we)(?! (explain|tell|show|say))|(how|what) about|why not)\b/i.test(text);

const asking = (what: string): RegExp => new RegExp(`(?<!(?:n['’]t|not|never|no need to) )\\b${what}`, "i");

const FOR_PRINCIPAL = asking("(?:ask|consult|call|call in|bring in) the principal\\b");
export const asksForPrincipal = (text: string): boolean =>
  FOR_PRINCIPAL.test(text) || /(?:^|\s)@principal\b/i.test(text);

/** "Use the team's id" and "use a team lookup" are about the code. */
const FOR_TEAM = asking(
  "(?:use a|(?:bring in|call in|(?:give|hand) (?:this|it) to) (?:a|the)) (?:whole |full )?team(?:[.,;!?]|\\s*$| (?:for this|on this|please|instead)\\b)",
);
export const asksForTeam = (text: string): boolean => FOR_TEAM.test(text);

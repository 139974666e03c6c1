import { IS_OWN_INSTANCE } from "../container/image.ts";

// The image has a user for the purpose. Elsewhere there is `nobody`.
const ID = IS_OWN_INSTANCE ? 61000 : 65534;

/**
 * Who runs repository code when the runner itself is root. Root would still read root's own files through a
 * read-only mount, and no limit on processes binds it.
 */
export const CONFINED_USER = process.getuid?.() === 0 ? { uid: ID, gid: ID } : undefined;

/** The start of a command line that runs the rest as that user, with no way back. */
export const AS_CONFINED_USER = [
  ...["setpriv", "--inh-caps=-all", "--ambient-caps=-all", "--no-new-privs"],
  ...(CONFINED_USER ? [`--reuid=${CONFINED_USER.uid}`, `--regid=${CONFINED_USER.gid}`, "--clear-groups"] : []),
];

import { isLockfile } from "#core/policy/paths.ts";

/** Other people's code, kept in the repository. A plain regex, because this is asked of every path. */
export const isVendored = (path: string): boolean => /(^|\/)(node_modules|vendor|third_party|\.yarn)\//.test(path);

const BUILT =
  /(^|\/)(dist|coverage|__snapshots__)\/|\.egg-info\/|(^|\/)PKG-INFO$|[.-]min\.\w+$|\.(map|snap|lock|svg|pb\.go)$|_pb2\.pyi?$/;

export const isMinified = (text: string): boolean =>
  text.length > 2000 && text.split("\n", text.length / 300 + 1).length < text.length / 300;

export const isMachinePath = (path: string): boolean => isVendored(path) || BUILT.test(path) || isLockfile(path);

export const isMachineText = (text: string): boolean =>
  isMinified(text) || /^\W+.*(@generated\b|generated\b.*do not (edit|modify))/im.test(text.slice(0, 600));

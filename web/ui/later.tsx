import { useQuery } from "@tanstack/react-query";
import type { ComponentType, ReactNode } from "react";
import { Loading } from "./states.tsx";

let modules = 0;

/** A component whose code is fetched when first needed. React's own `lazy` holds each one back for up to 300 ms. */
export function later<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  meanwhile: (props: Props) => ReactNode = () => <Loading />,
): (props: Props) => ReactNode {
  const queryKey = ["code", modules++];
  return function Later(props) {
    const { data } = useQuery({
      queryKey,
      queryFn: load,
      staleTime: "static",
      gcTime: Number.POSITIVE_INFINITY,
      throwOnError: true,
    });
    return data ? <data.default {...props} /> : meanwhile(props);
  };
}

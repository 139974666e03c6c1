import { Archive, BookOpen, ChartColumn, ListChecks, MessageSquare, Settings } from "lucide-react";

/** `key` follows G to go there. */
export const PLACES = [
  { name: "Tasks", href: "/tasks", key: "t", Icon: ListChecks },
  { name: "Chat", href: "/chat", key: "c", Icon: MessageSquare },
  { name: "Artifacts", href: "/artifacts", key: "a", Icon: Archive },
  { name: "Library", href: "/library", key: "l", Icon: BookOpen },
  { name: "Usage", href: "/usage", key: "u", Icon: ChartColumn },
  { name: "Settings", href: "/settings", key: "s", Icon: Settings },
];

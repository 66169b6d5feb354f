import type { Capture } from "../search/documents.ts";
import { capturePath, historyPath } from "../web/addresses.ts";
import type { Neighbours } from "./shown.ts";

/** By the ids of the banner's links. One that leads nowhere is absent. */
export function bannerLinks(capture: Capture, { previous, next }: Neighbours, form: "web" | "text" = "web") {
  return {
    web: capturePath(capture),
    text: capturePath(capture, "text"),
    cite: capturePath(capture, "cite"),
    history: capture.attachedTo ? undefined : historyPath(capture.url),
    previous: previous && capturePath(previous, form),
    next: next && capturePath(next, form),
  };
}

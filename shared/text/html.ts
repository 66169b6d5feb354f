import type { Content } from "../model/documents.ts";
import { scanMarkup } from "./markup.ts";
import { foldSpaces } from "./spaces.ts";

const words = (text: string) => new Set(text.split(" "));

/** Elements that separate words. All others, custom ones too, are inline, as in a browser. */
const BLOCKS = words(
  "address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset " +
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr iframe img input legend li listing " +
    "main marquee menu nav noframes noscript object ol optgroup option p pre search section select summary svg " +
    "table tbody td text textarea tfoot th thead title tr ul video xmp",
);
const NOT_TEXT = words("script style template iframe noembed");
/** A piece of HTML that a script loads has none of these. */
const SKELETON = words("html head title body frameset");
const HEADINGS = words("h1 h2 h3 h4 h5 h6");

export interface HtmlContent extends Omit<Content, "type"> {
  fragment: boolean;
}

/** Works on tags and text as they come: text needs no tree, and building none halves the time. */
export function readHtml(html: string, { xhtml = false } = {}): HtmlContent {
  const lines: string[] = [];
  const headings: string[] = [];
  const meta = new Map<string, string>();
  let line = "";
  let title: string | undefined;
  let language = "";
  let fragment = true;
  let inHeading = false;
  let inTitle = false;
  let svgDepth = 0;
  let hidden: { tag: string; depth: number } | undefined;

  const endLine = () => {
    const text = line && foldSpaces(line);
    line = "";
    if (inTitle) title = text;
    else if (text) lines.push(text);
    if (text && inHeading) headings.push(text);
    inTitle = false;
  };
  const open = (tag: string, attributes?: Map<string, string>) => {
    if (hidden) {
      if (hidden.tag === tag) hidden.depth++;
      return;
    }
    if (BLOCKS.has(tag)) {
      endLine();
      if (HEADINGS.has(tag)) inHeading = true;
      else if (tag === "svg") svgDepth++;
      else if (tag === "p") inHeading = false;
      else if (tag === "title") inTitle = title === undefined && svgDepth === 0;
    }
    if (NOT_TEXT.has(tag)) hidden = { tag, depth: 1 };
    if (fragment && svgDepth === 0 && SKELETON.has(tag)) fragment = false;
    if (!attributes) return;
    if (tag === "html") language ||= attributes.get("lang") ?? attributes.get("xml:lang") ?? "";
    const name = attributes.get("name") ?? attributes.get("property") ?? attributes.get("http-equiv");
    if (name && !meta.get(name.toLowerCase())) meta.set(name.toLowerCase(), attributes.get("content") ?? "");
  };
  const close = (name: string) => {
    if (hidden) {
      if (hidden.tag === name && --hidden.depth === 0) hidden = undefined;
    } else if (BLOCKS.has(name)) {
      endLine();
      if (HEADINGS.has(name)) inHeading = false;
      else if (name === "svg" && svgDepth > 0) svgDepth--;
    }
  };
  scanMarkup(html, xhtml, {
    open,
    close,
    text(text) {
      if (!hidden) line += text;
    },
    doctype() {
      fragment = false;
    },
    inSvg: () => svgDepth > 0,
  });
  endLine();

  const stated = (...names: string[]) => foldSpaces(names.map((name) => meta.get(name)).find(Boolean) ?? "");
  return {
    title: title || stated("og:title", "dc.title"),
    headings: headings.join("\n"),
    description: stated("description", "og:description", "dc.description"),
    keywords: stated("keywords", "dc.subject"),
    author: stated("author", "dc.creator", "citation_author"),
    language: language || stated("content-language", "dc.language"),
    text: lines.join("\n"),
    fragment,
  };
}

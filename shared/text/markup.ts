import { Tokenizer } from "htmlparser2";

/** Receives a document's text, and its tags in lower case. Inline tags and leading white space may be skipped. */
export interface MarkupVisitor {
  text(text: string): void;
  /** Only `html` and `meta` come with their attributes. */
  open(tag: string, attributes?: Map<string, string>): void;
  close(tag: string): void;
  doctype(): void;
  inSvg(): boolean;
}

// Repeats are bounded, as each takes room on the stack of the regular expression.
const ATTRIBUTES = `(?:[ \\n][\\w:-]+="[^"]*"){0,16}`;
const INLINE = "(?:a|span|code|em|strong|b|i)";
const INLINE_TAGS = new RegExp(`(?:</${INLINE}>|<${INLINE}${ATTRIBUTES}>){1,64}`, "y");
/** None of these changes how what follows it is read, as `script` or `title` does. Space after one starts a line. */
const PLAIN = "(?:li|p|div|ul|ol|td|tr|th|dd|dt|dl|pre|h[1-6]|section|table|tbody|nav)";
const PLAIN_TAG = new RegExp(`(?:</${PLAIN}>|<${PLAIN}${ATTRIBUTES}>)[ \\t\\r\\n]*`, "y");
const PLAIN_TEXT = /[^<&]+/y;
const ESCAPE = /&(?:lt|gt|amp|quot|#39);/y;
const ESCAPED: Record<string, string> = { l: "<", g: ">", a: "&", q: '"', "#": "'" };

/**
 * Most of a page is plain text and a few well-formed tags, which regular expressions pass several times faster than
 * a tokenizer steps through them. All else goes to the tokenizer, which reads on to the next closing tag.
 */
export function scanMarkup(html: string, xhtml: boolean, visitor: MarkupVisitor): void {
  const tokenize = tokenizerFor(xhtml, visitor);
  for (let at = 0; at < html.length; ) {
    const from = at;
    const code = html.charCodeAt(at);
    if (code === 0x26) {
      at = endOf(ESCAPE, html, from);
      if (at > from) visitor.text(ESCAPED[html.charAt(from + 1)] as string);
    } else if (code !== 0x3c) {
      at = endOf(PLAIN_TEXT, html, from);
      if (at > from) visitor.text(html.slice(from, at));
    } else {
      at = endOf(INLINE_TAGS, html, from);
      if (at > from) continue;
      at = endOf(PLAIN_TAG, html, from);
      if (at > from) visitTag(html, from, visitor);
    }
    if (at === from) at += tokenize(html.slice(from));
  }
}

function endOf(pattern: RegExp, html: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(html) ? pattern.lastIndex : from;
}

function visitTag(html: string, from: number, visitor: MarkupVisitor): void {
  let end = from + 2;
  for (let code = html.charCodeAt(end); code > 0x20 && code !== 0x3e; ) code = html.charCodeAt(++end);
  if (html.charCodeAt(from + 1) === 0x2f) visitor.close(html.slice(from + 2, end));
  else visitor.open(html.slice(from + 1, end));
}

/** Gives a function that reads up to the end of the first closing tag, and says how far that is. */
function tokenizerFor(xhtml: boolean, visitor: MarkupVisitor): (html: string) => number {
  let html = "";
  let read = 0;
  let tag = "";
  let attributes: Map<string, string> | undefined;
  let attribute = "";
  let value = "";
  const ignore = () => {};
  const tokenizer = new Tokenizer(
    { recognizeSelfClosing: xhtml },
    {
      ontext(start, end) {
        // Input that ends inside a tag is reported as text with no start.
        if (start >= 0) visitor.text(html.slice(start, end));
      },
      ontextentity: (codePoint) => visitor.text(String.fromCodePoint(codePoint)),
      oncdata(start, end, closing) {
        if (xhtml) visitor.text(html.slice(start, end - closing));
      },
      onopentagname(start, end) {
        tag = html.slice(start, end).toLowerCase();
        attributes = tag === "meta" || tag === "html" ? new Map() : undefined;
      },
      onattribname(start, end) {
        if (attributes) attribute = html.slice(start, end).toLowerCase();
      },
      onattribdata(start, end) {
        if (attributes) value += html.slice(start, end);
      },
      onattribentity(codePoint) {
        if (attributes) value += String.fromCodePoint(codePoint);
      },
      onattribend() {
        attributes?.set(attribute, value);
        value = "";
      },
      onopentagend: () => visitor.open(tag, attributes),
      onselfclosingtag() {
        visitor.open(tag, attributes);
        if (xhtml || visitor.inSvg()) visitor.close(tag);
      },
      onclosetag(start, end) {
        visitor.close(html.slice(start, end).toLowerCase());
        read = html.indexOf(">", end) + 1 || html.length;
        tokenizer.pause();
      },
      ondeclaration: visitor.doctype,
      isInForeignContext: visitor.inSvg,
      oncomment: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  return (rest) => {
    html = rest;
    read = rest.length;
    tokenizer.reset();
    tokenizer.write(rest);
    tokenizer.end();
    return read;
  };
}

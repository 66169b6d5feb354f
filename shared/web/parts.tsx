import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { CollectionFields } from "../model/actions.ts";
import { type CaptureRef, capturePath, collectionPath, isLinkable } from "../model/addresses.ts";
import { showsCollection } from "../model/scope.ts";
import type { CollectionTotals } from "../search/search-index.ts";
import { ACCESS_LABELS } from "./labels.ts";
import { useSite } from "./layout.tsx";
import { renderMarkdown } from "./markdown.ts";
import { number } from "./wording.ts";

/** What a curator has said of a collection. An id may come from the visitor, so the scope is asked first. */
export function useCollection(id: string): CollectionFields & { title: string } {
  const { scope, curation } = useSite();
  const fields = showsCollection(scope, id) ? curation.collections.get(id) : undefined;
  return { ...fields, title: fields?.title || id };
}

/** `portal` is the portal's origin, on a page of another host. */
export function CollectionLink({ id, portal = "" }: { id: string; portal?: string }) {
  return (
    <a href={portal + collectionPath(id)}>
      <bdi>{useCollection(id).title}</bdi>
    </a>
  );
}

export function AccessTag({ id }: { id: string }) {
  const label = ACCESS_LABELS[useCollection(id).access ?? "unpublished"];
  return label ? <span class="tag">{label}</span> : null;
}

export function CaptureLink({ to, children }: { to: CaptureRef; children?: Child }) {
  return isLinkable(to.url) ? <a href={capturePath(to)}>{children}</a> : <span>{children}</span>;
}

/** An archive's URL, as text that reads left to right whatever it holds. */
export function Url({ url }: { url: string }) {
  return (
    <bdi class="url" dir="ltr">
      {url}
    </bdi>
  );
}

export function Notice({ title, children }: { title: string; children?: Child }) {
  return (
    <div class="notice">
      <strong>{title}</strong> {children}
    </div>
  );
}

export function Figures({ of }: { of: Record<string, number | string> }) {
  return (
    <dl class="figures">
      {Object.entries(of).map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{typeof value === "number" ? number(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function yearsOf({ span }: Pick<CollectionTotals, "span">): string | undefined {
  return span && [...new Set([span.from.slice(0, 4), span.to.slice(0, 4)])].join("–");
}

export function Part({ title, note, children }: { title: string; note: Child; children?: Child }) {
  return (
    <section class="part">
      <header>
        <h2>{title}</h2>
        <p>{note}</p>
      </header>
      <div>{children}</div>
    </section>
  );
}

export function Fact({ name, source, children }: { name: string; source?: string; children?: Child }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        {children ? <bdi>{children}</bdi> : <span class="unknown">Unknown</span>}
        {children && source && <span class="source"> {source}</span>}
      </dd>
    </div>
  );
}

interface BandProps {
  kind: Child;
  title: Child;
  /** The title is a URL. */
  address?: boolean;
  picture?: Child;
  children?: Child;
}

/** The head of a page. */
export function Band({ kind, title, address, picture, children }: BandProps) {
  return (
    <div class="band">
      <div class="bounded heading">
        <div>
          <p class="kind">{kind}</p>
          <h1 class={address ? "address" : undefined}>{title}</h1>
          {children}
        </div>
        {picture}
      </div>
    </div>
  );
}

export function Markdown({ text }: { text: string }) {
  return (
    <div class="prose narrative" dir="auto">
      {raw(renderMarkdown(text))}
    </div>
  );
}

import { capturePath, crawlPath, historyPath } from "../../model/addresses.ts";
import { difference, type Stretch, withoutTitle } from "../../text/difference.ts";
import { Layout } from "../../web/layout.tsx";
import { Band, NameLink, Notice } from "../../web/parts.tsx";
import type { Shown } from "../../web/shown.ts";
import { captureTime, counted, crawlTitle, number } from "../../web/wording.ts";

/** This many characters still fit in a Lambda's reply when they are escaped. */
const MOST_CHARACTERS = 400_000;
/** Characters of unchanged text on each side of a change. */
const CONTEXT = 160;

export function Comparison({ before, after }: { before: Shown; after: Shown }) {
  const { url } = after.capture;
  return (
    <Layout title={`Changes to ${url}`} sheet={["records", "time"]}>
      <Band kind="Comparison" title={url} address>
        <dl class="figures">
          <Side name="Earlier" {...before} />
          <Side name="Later" {...after} />
        </dl>
        <p class="actions">
          <a href={historyPath(url)}>Choose other captures</a>
        </p>
      </Band>
      <section class="bounded prose">
        <Changes before={before} after={after} />
      </section>
    </Layout>
  );
}

function Side({ name, capture, crawl }: Shown & { name: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <a href={capturePath(capture)}>{captureTime(capture)}</a>
      </dd>
      <dd class="meta">
        {(capture.status ?? 200) !== 200 && <span class="tag">HTTP {capture.status}</span>}
        <NameLink href={crawlPath(crawl.id)} name={crawlTitle(crawl)} />
      </dd>
    </div>
  );
}

function Changes({ before, after }: { before: Shown; after: Shown }) {
  const [old, now] = [before.page, after.page];
  if (before.capture.id === after.capture.id) return <h2>Both sides are the same capture</h2>;
  if (!old?.text || !now?.text) {
    const which = old?.text ? "the later capture" : now?.text ? "the earlier capture" : "either capture";
    return (
      <>
        <h2>There is no text to compare</h2>
        <p>None was indexed for {which}. Open both to compare them by eye.</p>
      </>
    );
  }
  const { by, stretches } = difference(withoutTitle(old), withoutTitle(now));
  const count = (kind: Stretch["kind"]) => stretches.filter((stretch) => stretch.kind === kind).length;
  const changed = count("added") + count("removed") > 0;
  return (
    <>
      <h2>
        {changed
          ? `${counted(count("added"), "passage")} added, ${number(count("removed"))} removed`
          : "The text is the same"}
      </h2>
      <p class="meta">
        <span>
          {by === "none"
            ? "The texts have little in common, so both are given whole."
            : `Compared ${by} by ${by}.`}{" "}
          Pictures and layout are not compared.{" "}
          {changed &&
            old.textFrom !== now.textFrom &&
            "The two texts were read in different ways, which can itself cause differences."}
        </span>
      </p>
      {old.title !== now.title && (
        <p class="difference">
          Title: <Marked kind="removed" text={old.title} /> <Marked kind="added" text={now.title} />
        </p>
      )}
      {changed && <Text stretches={stretches} lang={now.language || undefined} />}
    </>
  );
}

function Text({ stretches, lang }: { stretches: Stretch[]; lang?: string }) {
  let left = MOST_CHARACTERS;
  const shown = stretches.map(({ kind, text }, i) => {
    const short = kind === "same" ? shortened(text, i > 0, i < stretches.length - 1) : text;
    const fitting = short.slice(0, Math.max(0, left));
    left -= short.length;
    return <Marked kind={kind} text={fitting} />;
  });
  return (
    <>
      <div class="difference" lang={lang}>
        {shown}
      </div>
      {left < 0 && (
        <Notice title="The differences go on.">
          Only the first {number(MOST_CHARACTERS)} characters are shown.
        </Notice>
      )}
    </>
  );
}

function shortened(text: string, followsChange: boolean, leadsToChange: boolean): string {
  if (text.length <= 3 * CONTEXT) return text;
  const start = followsChange ? `${text.slice(0, CONTEXT).replace(/\s+\S*$/, "")}\n` : "";
  const end = leadsToChange ? `\n${text.slice(-CONTEXT).replace(/^\S*\s+/, "")}` : "";
  return `${start}[…]${end}`;
}

/** Screen readers seldom announce `ins` and `del`, so each says what it is. */
function Marked({ kind, text }: Stretch) {
  if (kind === "same" || !text) return <>{text}</>;
  const Tag = kind === "added" ? "ins" : "del";
  const words = text.trimEnd();
  return (
    <>
      <Tag>
        <span class="unseen">[{kind}: </span>
        {words}
        <span class="unseen">]</span>
      </Tag>
      {text.slice(words.length)}
    </>
  );
}

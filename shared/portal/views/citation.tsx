import type { Capture } from "../../search/documents.ts";
import { capturePath } from "../../web/addresses.ts";
import { bibtex, type Cited, plainCitation, ris } from "../citation.ts";
import { captureTime } from "../wording.ts";
import { Layout } from "./layout.tsx";
import { Band, Part, Url } from "./parts.tsx";

export function Citation({ cited, capture }: { cited: Cited; capture: Capture }) {
  const files = [
    { form: "bibtex", name: "BibTeX", note: "For LaTeX.", text: bibtex(cited) },
    { form: "ris", name: "RIS", note: "For Zotero, EndNote and Mendeley.", text: ris(cited) },
  ] as const;
  return (
    <Layout title={`Cite ${cited.title}`} sheet="records">
      <Band kind="Cite this capture" title={<bdi>{cited.title}</bdi>}>
        <p class="lead">
          Archived copy from {captureTime(capture)}. <a href={capturePath(capture)}>Back to the page</a>
        </p>
      </Band>
      <div class="bounded">
        <Part title="Link" note="It lasts when files are renamed or the index is rebuilt.">
          <p class="sample">
            <a href={cited.link}>
              <Url url={cited.link} />
            </a>
          </p>
        </Part>
        <Part title="Text" note="Adapt it to your style guide.">
          <p class="sample">{plainCitation(cited)}</p>
        </Part>
        {files.map(({ form, name, note, text }) => (
          <Part title={name} note={note}>
            <pre class="sample">
              <code>{text}</code>
            </pre>
            <p class="actions">
              <a class="button quiet" href={capturePath(capture, form)} rel="nofollow">
                Download {name}
              </a>
            </p>
          </Part>
        ))}
      </div>
    </Layout>
  );
}

import { builtFile } from "../base/assets.ts";
import { asText } from "../formats/loose-json.ts";
import type { Content } from "../model/documents.ts";
import { foldLines, foldSpaces } from "./spaces.ts";

export type PdfFault = "scanned" | "encrypted" | "broken";

export interface PdfContent extends Partial<Content> {
  /** Why it gave no text, or not all of it. */
  fault?: PdfFault;
}

/** Stops once it has `maxLength` characters. */
export async function readPdf(bytes: Buffer, maxLength: number): Promise<PdfContent> {
  const { getDocumentProxy, getResolvedPDFJS } = await import("unpdf");
  // Loaded outside the `try`, so that a library that fails to load is never taken for a broken PDF.
  await getResolvedPDFJS();
  let pdf: Awaited<ReturnType<typeof getDocumentProxy>> | undefined;
  try {
    pdf = await getDocumentProxy(new Uint8Array(bytes), {
      verbosity: 0,
      cMapUrl: builtFile("cmaps/"),
      cMapPacked: true,
    });
    const { info, metadata } = await pdf.getMetadata();
    const stated = (name: string) => foldSpaces(asText((info as Record<string, unknown>)[name]) ?? "");
    let text = "";
    let fault: PdfFault | undefined;
    for (let number = 1; number <= pdf.numPages && text.length <= maxLength; number++) {
      try {
        const page = await pdf.getPage(number);
        for (const item of (await page.getTextContent()).items) {
          if ("str" in item) text += item.hasEOL ? `${item.str}\n` : item.str;
        }
        text += "\n";
        page.cleanup();
      } catch {
        fault = "broken";
      }
    }
    text = foldLines(text);
    return {
      title: stated("Title") || foldSpaces(asText(metadata?.get("dc:title")) ?? ""),
      description: stated("Subject"),
      keywords: stated("Keywords"),
      author: stated("Author"),
      language: stated("Language"),
      text,
      fault: fault ?? (text ? undefined : "scanned"),
    };
  } catch (error) {
    return { fault: (error as Error).name === "PasswordException" ? "encrypted" : "broken" };
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

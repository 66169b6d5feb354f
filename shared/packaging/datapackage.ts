import { baseName } from "../formats/wacz/layout.ts";
import type { Written } from "./zip-writer.ts";

export interface Metadata {
  title?: string;
  description?: string;
  creator?: string;
  keywords?: string[];
  /** An identifier such as CC-BY-4.0, a URL, or words. */
  license?: string;
  mainPageUrl?: string;
  software?: string;
  /** Further fields of datapackage.json. They cannot replace the writer's own. */
  extra?: Record<string, unknown>;
}

/** datapackage.json, as WACZ 1.1.1 and Frictionless Data Package have it. */
export function datapackageOf(
  { title, description, creator, keywords, license, mainPageUrl, software = "Carrel", extra }: Metadata,
  { created, mainPageDate }: { created: string; mainPageDate?: string },
  members: readonly Written[],
): string {
  const own = {
    profile: "data-package",
    wacz_version: "1.1.1",
    ...{ title, description, created, software, mainPageUrl, mainPageDate },
    contributors: creator ? [{ title: creator, role: "author" }] : undefined,
    keywords: keywords?.length ? keywords : undefined,
    licenses: license ? [licenseOf(license)] : undefined,
    resources: members.map(({ name, sha256, size }) => ({
      name: resourceName(baseName(name)),
      path: name,
      hash: `sha256:${sha256}`,
      bytes: size,
    })),
  };
  return JSON.stringify({ ...own, ...extra, ...own }, null, 2);
}

/** A data package allows only these characters in names. */
export function resourceName(fileName: string): string {
  return fileName.toLowerCase().replace(/[^a-z0-9._-]+/g, "-");
}

function licenseOf(license: string): object {
  if (/^https?:\/\//.test(license)) return { path: license };
  return /^[\w.-]+$/.test(license) ? { name: license } : { name: resourceName(license), title: license };
}

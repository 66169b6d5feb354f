export const ORIGIN = "https://fieldguide.example";
export const SITE_NAME = "A Field Guide to Web Archives";

/** The sample site, in the order of capture. The noticeboard was captured twice. */
export const PAGES = [
  {
    path: "/",
    date: "2023-03-14T10:00:00Z",
    title: SITE_NAME,
    body: `<p>A web page can change overnight or vanish for good. A web archive keeps a dated copy, so that
      anyone can go back and read what was there. You are reading such a copy now.</p>
      <img src="/strata.svg" width="640" height="220" alt="Three captures of one page, along a line of time">
      <h2>Where to begin</h2>
      <p>Learn <a href="/captures">what a capture is</a> and <a href="/crawling">how a crawler gathers them</a>.
      Then look <a href="/wacz">inside a WACZ file</a>, or see how the <a href="/noticeboard">noticeboard</a>
      changed from one year to another. There is also <a href="/fr">a summary in French</a>.</p>`,
  },
  {
    path: "/captures",
    date: "2023-03-14T10:00:12Z",
    title: "What is a capture?",
    body: `<p>A capture is what one address answered at one moment. The archive keeps that answer byte for
      byte, with the time at which it arrived.</p>
      <h2>One page, many captures</h2>
      <p>The words of a page, its stylesheet and each of its pictures are fetched one by one, so each is a capture
      of its own. Replay puts them together again, which is why a picture may be older than the text beside it.</p>
      <p>When you cite an archived page, give both the address and the time. Either alone is not enough.</p>`,
  },
  {
    path: "/noticeboard",
    date: "2023-03-14T10:00:25Z",
    title: "Noticeboard",
    body: `<p>The reading room opens on Tuesdays and Thursdays. This spring the archive is collecting the web
      sites of allotment societies, lighthouses and village choirs.</p>
      <p>Come back another year and this page will say something else.</p>`,
  },
  {
    path: "/crawling",
    date: "2024-06-03T09:30:00Z",
    title: "How a crawler fills an archive",
    body: `<p>A crawl starts from a short list of addresses, called seeds. The crawler opens each one, saves every
      capture to the archive and follows the links that it finds, until it reaches the edge of its scope.</p>
      <h2>What gets missed</h2>
      <p>A crawler sees only what it asks for. Search boxes, maps and pages behind a login are often absent, so a
      gap in an archive does not prove that a page never existed.</p>`,
  },
  {
    path: "/wacz",
    date: "2024-06-03T09:30:20Z",
    title: "Inside a WACZ file",
    body: `<p>A WACZ packs a whole web archive into one ZIP file. WARC files hold the captures, an index says
      where each capture lies, a list names the pages, and a manifest records the checksum of every part.</p>
      <p>Thanks to the index, a browser can fetch just the few bytes that it needs. A crawl of many gigabytes opens
      about as quickly as a small one.</p>
      <p>The checksums matter for <a href="/fixity">keeping an archive intact</a>.</p>`,
  },
  {
    path: "/fixity",
    date: "2024-10-21T14:05:00Z",
    title: "Keeping an archive intact",
    body: `<p>Disks fail quietly. To notice, an archive takes a checksum of each file on the day it arrives and
      takes it again at intervals. Librarians call this checking fixity.</p>
      <p>A checksum reveals damage but cannot mend it. For that you need a second copy, kept somewhere else.</p>`,
  },
  {
    path: "/fr",
    date: "2024-10-21T14:05:15Z",
    language: "fr",
    title: "Les archives du web en bref",
    body: `<p>Une page web peut changer ou disparaître du jour au lendemain. Une archive du web en conserve une
      copie datée, appelée capture, que chacun peut relire et citer des années plus tard.</p>`,
  },
  {
    path: "/noticeboard",
    date: "2025-02-10T16:45:00Z",
    title: "Noticeboard",
    body: `<p>The reading room now opens every weekday. This winter the archive is collecting ferry timetables,
      weather diaries and the web sites of small bookshops.</p>
      <p>The earlier notice is gone from the site, but its capture remains.</p>`,
  },
];

export function htmlOf({ title, body, language = "en" }) {
  return `<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="stylesheet" href="/style.css">
</head>
<body>
<header lang="en">
<a class="name" href="/">Field Guide</a>
<nav><a href="/captures">Captures</a> <a href="/crawling">Crawling</a> <a href="/wacz">WACZ</a>
<a href="/fixity">Fixity</a> <a href="/noticeboard">Noticeboard</a></nav>
</header>
<main>
<h1>${title}</h1>
${body}
</main>
<footer lang="en">Written as a sample for Carrel. This site was never on the web.</footer>
</body>
</html>
`;
}

/** What a crawler would note of the page's main part. */
export function textOf({ body }) {
  return body
    .replace(/\s+/g, " ")
    .replace(/<\/(p|h2)>/g, "\n")
    .replace(/<[^>]+>/g, "")
    .replace(/^ +/gm, "")
    .trim();
}

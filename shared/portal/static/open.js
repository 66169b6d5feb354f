// ReplayWeb.page opens a new tab at ?source=<manifest>#url=<url>&ts=<time>.
const wanted = new URLSearchParams(location.hash.slice(1));
const time = /\d{4,17}$/.exec(wanted.get("ts") ?? "")?.[0];
const crawl = /\/c\/([0-9a-f]+)\//.exec(new URLSearchParams(location.search).get("source") ?? "")?.[1];
const url = wanted.get("url");
if (url) location.replace(`/web/${time ? `${time}${crawl ? `~${crawl}` : ""}` : "*"}/${url}`);

/** The IAM action and resource that a recorded call needs, with resources named as `synthesise` names them. */
export function requestedRight({ service, method, url }, buckets) {
  const path = decodeURIComponent(url.pathname);
  const verb = method[0] + method.slice(1).toLowerCase();
  if (service === "es") return [`es:ESHttp${verb}`, `<SearchDomain.Arn>${path}`];

  const [, bucket, key] = /^\/([^/]*)\/?(.*)$/s.exec(path);
  const arn = { [buckets.archive]: "<StorageArchive.Arn>", [buckets.state]: "<StorageState.Arn>" }[bucket];
  if (!key) return [method === "GET" ? "s3:ListBucket" : `s3:${verb}Bucket`, arn];
  const action = { Head: "Get", Post: "Put" }[verb] ?? verb;
  return [`s3:${action}Object${url.searchParams.has("versionId") ? "Version" : ""}`, `${arn}/${key}`];
}

/** Whether a catalog object cannot be parsed. Pictures, and litter such as `._x.json`, are not judged. */
export function isDamaged(key: string, bytes?: Buffer): boolean {
  if (!bytes || !/(^|\/)[^./][^/]*\.json$/.test(key)) return false;
  try {
    return typeof JSON.parse(new TextDecoder().decode(bytes)).format !== "number";
  } catch {
    return true;
  }
}

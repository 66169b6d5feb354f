/** Whether a key names a file that Carrel reads. macOS leaves `._` twins beside files on other systems' disks. */
export function isArchiveKey(key: string): boolean {
  return /\.wacz$/i.test(key) && !/(^|\/)(\._|__MACOSX\/)/.test(key);
}

/** The first folder, letter for letter, so that two folders never share one access rule. */
export function collectionOf(key: string): string {
  const slash = key.indexOf("/");
  return slash < 0 ? "unsorted" : key.slice(0, slash) || "/";
}

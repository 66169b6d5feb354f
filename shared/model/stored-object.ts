export interface StoredObject {
  key: string;
  size: number;
  /** Changes whenever the bytes may have: an ETag, or a file's size and time. Never a hash to rely on. */
  tag: string;
  /** Only from `head`, and only in a versioned bucket. */
  versionId?: string;
}

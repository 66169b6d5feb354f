/** As much of an object store as the action log uses. It notes each request, and lists in pages of 1,000 as S3 does. */
export class MemoryStore {
  location = "memory";
  objects = new Map();
  #writes = 0;

  constructor(requests = []) {
    this.requests = requests;
  }

  async get(key) {
    this.requests.push(`get ${key}`);
    return this.objects.get(key)?.bytes;
  }

  async put(key, body) {
    this.requests.push(`put ${key}`);
    this.objects.set(key, { bytes: Buffer.from(body), tag: `${++this.#writes}` });
  }

  async *list(prefix, after = "") {
    this.requests.push(`list ${prefix}`);
    const keys = [...this.objects.keys()].filter((key) => key.startsWith(prefix) && key > after).sort();
    for (const [i, key] of keys.entries()) {
      if (i % 1000 === 999) this.requests.push(`list ${prefix}`);
      yield { key, tag: this.objects.get(key).tag };
    }
  }

  async deleteAll(prefix) {
    for (const key of this.objects.keys()) if (key.startsWith(prefix)) this.objects.delete(key);
  }
}

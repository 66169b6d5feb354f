export type JsonObject = Record<string, unknown>;

/** Readers for JSON that many tools wrote, each in its own way. A value of the wrong kind reads as absent. */
export function asObject(value: unknown): JsonObject | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as JsonObject)
    : undefined;
}

export function asText(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number"
    ? String(value).trim() || undefined
    : undefined;
}

export function asCount(value: unknown): number | undefined {
  const text = asText(value);
  return text && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function parseObject(json: string): JsonObject | undefined {
  try {
    return asObject(JSON.parse(json));
  } catch {
    return undefined;
  }
}

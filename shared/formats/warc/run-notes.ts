// A crawler's account of its own run. It repeats any cookie or password that the crawler was started with.

/** Whether a record is a crawler's command line, settings or log, as wget, wpull and NetarchiveSuite file them. */
export function isRunNote(url: string): boolean {
  return /^(metadata:\/\/|urn:x-wpull:)/i.test(url);
}

/** A warcinfo record's fields, less `wget-arguments`, `wpull-argv` and the like. */
export function withoutCommandLine(fields: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !/-arg(uments|v)$/i.test(name)));
}

/** Whether the text of a note or a warcinfo record gives a password, a cookie or an authorization header. */
export function namesCredentials(text: string): boolean {
  return /-password\b|\b(pass|passwd|password|pwd)["']?[=:]|\b(cookie|authorization):/i.test(text);
}

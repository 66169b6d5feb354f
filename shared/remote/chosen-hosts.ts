import { SetupError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { damageOf } from "../catalog/damage.ts";
import { BROWSERTRIX_HOST } from "../config/sources.ts";
import type { RemoteParts } from "./upstream.ts";

/** No export carries this folder, and no import writes to it. */
const HOSTS = "hosts/";
const placeOf = (host: string) => `${HOSTS}${hashOf([host])}.json`;

/** Notes a Browsertrix server that someone here has signed in to. */
export async function rememberHost(catalog: Catalog, host: string): Promise<void> {
  const key = placeOf(host);
  if (!(await catalog.read(key))) await catalog.write(key, { host });
}

/** A link may have come from another installation, so the login goes only to hosts that were chosen here. */
export async function refuseUnchosenHost(
  { catalog, settings }: Pick<RemoteParts, "catalog" | "settings">,
  host: string,
): Promise<void> {
  // Refuses an object of a newer format, whose mere presence may not mean that the host was chosen.
  await catalog.read(placeOf(host)).catch(damageOf);
  const configured = Object.values(settings.sources).flatMap((source) =>
    source.kind === "browsertrix" && !source.public ? hashOf([source.host]) : [],
  );
  const chosen = [...configured, ...(await catalog.names(HOSTS))];
  // Where another server was chosen, the login is that server's, and not for the hosted service.
  if (chosen.length > 0 ? chosen.includes(hashOf([host])) : host === BROWSERTRIX_HOST) return;
  throw new SetupError(msg("host-not-chosen", { host: JSON.stringify(host) }));
}

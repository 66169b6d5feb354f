import { lookup as resolve } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { SetupError } from "../errors.ts";

function refusalOf(host: string, addresses: string[]): SetupError | undefined {
  if (addresses.every((address) => ipaddr.process(address).range() === "unicast")) return undefined;
  return new SetupError(`${host} is a private or link-local address, which a deployed function does not use`);
}

/** Node looks up no address that is written out, so those are judged here. */
export function refusePrivateHost({ hostname }: URL): void {
  const address = hostname.replace(/^\[|\]$/g, "");
  const refusal = isIP(address) && refusalOf(hostname, [address]);
  if (refusal) throw refusal;
}

/** Judges the very addresses that the socket will use, so a name cannot change its answer in between. */
export const publicLookup: LookupFunction = (host, options, callback) =>
  resolve(host, options, (error, found, family) => {
    const addresses = error ? [] : [found].flat().map((one) => (typeof one === "string" ? one : one.address));
    callback(error ?? refusalOf(host, addresses) ?? null, found, family);
  });

import { lookup as resolve } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { SetupError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";

/** Neither has link-local addresses, where a cloud serves a machine's own keys. */
const RANGES = {
  public: ["unicast"],
  private: ["unicast", "private", "uniqueLocal", "carrierGradeNat", "loopback"],
};

export type Reach = keyof typeof RANGES;

function refusalOf(reach: Reach, host: string, addresses: string[]): SetupError | undefined {
  if (addresses.every((address) => RANGES[reach].includes(ipaddr.process(address).range()))) return undefined;
  return new SetupError(msg("private-address", { host }));
}

/** Node looks up no address that is written out, so those are judged here. */
export function refuseHostBeyond(reach: Reach, { hostname }: URL): void {
  const address = hostname.replace(/^\[|\]$/g, "");
  const refusal = isIP(address) && refusalOf(reach, hostname, [address]);
  if (refusal) throw refusal;
}

/** Judges the very addresses that the socket will use, so a name cannot change its answer in between. */
export function lookupWithin(reach: Reach): LookupFunction {
  return (host, options, callback) =>
    resolve(host, options, (error, found, family) => {
      const all = error ? [] : [found].flat().map((one) => (typeof one === "string" ? one : one.address));
      callback(error ?? refusalOf(reach, host, all) ?? null, found, family);
    });
}

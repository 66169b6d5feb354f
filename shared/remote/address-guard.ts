import { lookup as resolve } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { SetupError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";

/** Neither list allows link-local addresses, where a cloud serves a machine's own keys. */
const RANGES = {
  public: ["unicast"],
  private: ["unicast", "private", "uniqueLocal", "carrierGradeNat", "loopback"],
};

type Network = keyof typeof RANGES;

function refusalOf(network: Network, host: string, addresses: string[]): SetupError | undefined {
  if (addresses.every((address) => RANGES[network].includes(ipaddr.process(address).range())))
    return undefined;
  return new SetupError(msg("private-address", { host }));
}

/** Checks a host that is an IP address, for which Node does not call `lookup`. */
export function refuseHostBeyond(network: Network, { hostname }: URL): void {
  const address = hostname.replace(/^\[|\]$/g, "");
  const refusal = isIP(address) && refusalOf(network, hostname, [address]);
  if (refusal) throw refusal;
}

/** Checks the addresses that the socket will use, so DNS cannot give another answer after the check. */
export function lookupWithin(network: Network): LookupFunction {
  return (host, options, callback) =>
    resolve(host, options, (error, found, family) => {
      const all = error ? [] : [found].flat().map((one) => (typeof one === "string" ? one : one.address));
      callback(error ?? refusalOf(network, host, all) ?? null, found, family);
    });
}

import { isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import { MAX_NAME_LENGTH } from "../support/checks.js";
import { fingerprint } from "../support/idempotency.js";

/** Providers commonly give one customer a /56, and so 2^72 addresses to rotate through. */
export const DEFAULT_IPV6_SUBNET = 56;

/** Some proxies forward `192.0.2.1:5000` or `[2001:db8::1]:5000`, with a new port for each connection. */
const WITH_PORT = /^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/;

/** RFC 8215 leaves the place of the IPv4 address in it to each network, so every bit counts. */
const LOCAL_NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b:1::/48");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** The subject for an address: IPv4 as it is, even when carried in IPv6 (as by NAT64), and IPv6 by its subnet. */
export function ipKey(address: string | undefined, ipv6Subnet = DEFAULT_IPV6_SUBNET): string {
  const bare = address?.replace(WITH_PORT, "$1$2") ?? "";
  if (isIPv4(bare)) return bare;
  // All such callers share one count: a key made of their text would let them choose it.
  if (!ipaddr.isValid(bare)) return "unknown";
  const ip = ipaddr.process(bare);
  if (!(ip instanceof ipaddr.IPv6)) return ip.toString();
  const carried = carriedIpv4(ip);
  if (carried) return carried.join(".");
  if (ip.match(LOCAL_NAT64)) return `${ip.toString()}/128`;
  const network = ipaddr.IPv6.networkAddressFromCIDR(`${ip.toString()}/${ipv6Subnet}`);
  return `${network.toString()}/${ipv6Subnet}`;
}

/** A subnet of these holds either many IPv4 callers, or a small part of one. */
function carriedIpv4(ip: ipaddr.IPv6): number[] | undefined {
  const bytes = ip.toByteArray();
  const range = ip.range();
  if (ip.match(NAT64) || range === "rfc6145") return bytes.slice(12);
  if (range === "6to4") return bytes.slice(2, 6);
  return range === "teredo" ? bytes.slice(12).map((byte) => byte ^ 0xff) : undefined;
}

/** Any text as a subject. What a name cannot hold, such as a long token, becomes its digest. */
export function toSubject(key: string): string {
  return key !== "" && key.length <= MAX_NAME_LENGTH && key.isWellFormed() ? key : fingerprint(key);
}

export { formatBytes } from "../src/eviction/policies.js";

const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 21 });
const rounded = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const MEGABYTE = 1024 ** 2;

type Unit = [size: number, name: string];
const MILLISECONDS: Unit[] = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1_000, "s"],
  [1, "ms"],
];

export function formatDuration(ms: number): string {
  const [size, name] = MILLISECONDS.find(([size]) => ms >= size) ?? (MILLISECONDS.at(-1) as Unit);
  return `${rounded.format(ms / size)} ${name}`;
}

/** With every digit. A tiny number keeps its exponent, as its zeros could not be counted. */
export function formatNumber(number: number): string {
  return String(number).includes("e") ? String(number) : exact.format(number);
}

export const formatShort = (number: number): string => compact.format(number);

export function formatInstant(instant: string | number): string {
  return dateAndTime.format(new Date(instant));
}

/** Such as "in 5 min" or "2 h ago", by this browser's clock. */
export function formatDistance(instant: string | number): string {
  const ms = new Date(instant).getTime() - Date.now();
  if (Math.abs(ms) < 1_000) return "now";
  const distance = formatDuration(Math.round(Math.abs(ms) / 1_000) * 1_000);
  return ms > 0 ? `in ${distance}` : `${distance} ago`;
}

export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

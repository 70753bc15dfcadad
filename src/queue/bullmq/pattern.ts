/** The last value of each field, from seconds to weekdays. */
const LAST_VALUES = [59, 59, 23, 31, 12, 7];
const ANY_DAY = /^[*?]$/;
const EVERY_DAY_SPELLED_OUT = /^(\*\/1|(1-31|0-7)(\/1)?)$/;

/** BullMQ's pattern, as Corral writes it. One that it might read otherwise throws. */
export function toCron(pattern: string): string {
  const given = pattern.trim().split(/\s+/);
  if (given.length !== 5 && given.length !== 6) return pattern;
  const lastValues = LAST_VALUES.slice(-given.length);
  // "5/10" is short for "5-59/10".
  const fields = given.map((field, index) => field.replace(/(?<=^|,)\d+(?=\/)/g, `$&-${lastValues[index]}`));
  const days = [fields.at(-3), fields.at(-1)] as string[];
  // Version 5 takes such a field for "*", and obeys the other alone. Version 6 and Corral run every day.
  if (!days.some((day) => ANY_DAY.test(day)) && days.some((day) => EVERY_DAY_SPELLED_OUT.test(day))) {
    throw new Error(
      "A pattern with every day in one day field and some in the other, which BullMQ's versions read differently. Set it with schedules.set.",
    );
  }
  return fields.join(" ");
}

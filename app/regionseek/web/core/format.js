// Numbers and names as people read them.

const LOCALE = "en";
const UNITS = ["byte", "kilobyte", "megabyte", "gigabyte", "terabyte"];

export const number = (value) => value.toLocaleString(LOCALE);

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const size = ({ width, height }) => `${width} × ${height}`;

export const moment = (text) =>
  new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const nameOf = ({ name, page }) => (page > 1 ? `${name} (page ${page})` : name);

export function bytes(amount) {
  const power = Math.floor(Math.log10(amount || 1) / 3);
  return (amount / 1000 ** power).toLocaleString(LOCALE, {
    style: "unit",
    unit: UNITS[power],
    maximumSignificantDigits: 3,
  });
}

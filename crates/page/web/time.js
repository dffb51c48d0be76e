// Replies have their times in RFC 3339, in the user's zone. That need not be the browser's zone, so a time is
// only ever cut into its parts, and never converted.

const DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: "UTC" });
const SHORT_DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const WEEKDAY_FORMAT = new Intl.DateTimeFormat("en-GB", {
  weekday: "short",
  day: "numeric",
  timeZone: "UTC",
});
const MINUTES_PER_DAY = 24 * 60;
const DAY_MS = MINUTES_PER_DAY * 60_000;

// A browser's date field takes years of up to six digits, and the daemon does not.
export const FIRST_DATE = "1970-01-02";
export const LAST_DATE = "9998-12-31";

/** @param {string} text */
export function isDate(text) {
  const time = Date.parse(text);
  if (Number.isNaN(time) || text < FIRST_DATE || text > LAST_DATE) return false;
  return dateOf(new Date(time).toISOString()) === text;
}

/**
 * @param {string} date
 * @param {number} days It may be negative.
 */
export const dateAfter = (date, days) => dateOf(new Date(Date.parse(date) + days * DAY_MS).toISOString());

/** @param {string} time */
export const dateOf = (time) => time.slice(0, 10);

/** @param {string} time */
export const hourAndMinuteOf = (time) => time.slice(11, 16);

/** @param {string} time */
export const timeOfDayOf = (time) => time.slice(11, 19);

/** @param {string} time */
export const dayInWords = (time) => DAY_FORMAT.format(new Date(dateOf(time)));

/** @param {string} time */
export const shortDayOf = (time) => SHORT_DAY_FORMAT.format(new Date(dateOf(time)));

/** @param {string} time */
export const weekdayOf = (time) => WEEKDAY_FORMAT.format(new Date(dateOf(time)));

/**
 * Every date on which a period has some time. One that ends at midnight has none on the next day.
 * @param {string} start
 * @param {string} end
 */
export function datesIn(start, end) {
  const dates = [dateOf(start)];
  const lastDate = new Date(dateOf(end)).getTime() - (timeOfDayOf(end) === "00:00:00" ? DAY_MS : 0);
  for (let day = new Date(dateOf(start)).getTime() + DAY_MS; day <= lastDate; day += DAY_MS) {
    dates.push(dateOf(new Date(day).toISOString()));
  }
  return dates;
}

/**
 * How much of the day has passed, from 0 to 1.
 * @param {string} time
 */
export function fractionOfDay(time) {
  const [hour = 0, minute = 0] = hourAndMinuteOf(time).split(":").map(Number);
  return (hour * 60 + minute) / MINUTES_PER_DAY;
}

/**
 * How many minutes of a period are on one date, by the clock on the wall.
 * @param {string} date
 * @param {string} start
 * @param {string} end
 */
export function minutesOn(date, start, end) {
  const sinceMidnight = (/** @type {string} */ time) =>
    Math.max(0, Math.min(DAY_MS, Date.parse(`${dateOf(time)}T${timeOfDayOf(time)}Z`) - Date.parse(date)));
  return Math.max(0, sinceMidnight(end) - sinceMidnight(start)) / 60_000;
}

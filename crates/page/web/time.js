// Replies have times in the user's zone, which need not be the browser's. So they are cut up, never converted.

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: "UTC" });

/** @param {string} time */
export const date = (time) => time.slice(0, 10);

/** @param {string} time */
export const minute = (time) => time.slice(11, 16);

/** @param {string} time */
export const second = (time) => time.slice(11, 19);

/** @param {string} time */
export const dayInWords = (time) => DAY.format(new Date(date(time)));

/** @param {string} time */
export const shareOfDay = (time) => (Number(time.slice(11, 13)) * 60 + Number(time.slice(14, 16))) / 1440;

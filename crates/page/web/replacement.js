// Finds which words the user has replaced in a line, so that the same correction can be offered elsewhere.

/** A misheard name is short. A longer change is a rewrite, which fits no other line. */
const MAX_MISHEARD_LENGTH = 40;
/** The cost of comparing grows with the square of the number of words. */
const MAX_WORDS_COMPARED = 500;
const SEGMENTER = new Intl.Segmenter(undefined, { granularity: "word" });
/** An ending such as that of "Kim's" is a word of its own, but "O'Neil" and "don't" are one word each. */
const WORD = /['’](?:s|ll|d)$|[\p{L}\p{M}\p{N}]+(?:['’](?!(?:s|ll|d)$)[\p{L}\p{M}]+)*/gu;

/** @typedef {{text: string, start: number, end: number}} Word */

/** @param {string} text */
function wordsOf(text) {
  /** @type {Word[]} */
  const words = [];
  for (const { segment, index } of SEGMENTER.segment(text)) {
    for (const match of segment.matchAll(WORD)) {
      const start = index + match.index;
      words.push({ text: match[0].replaceAll("’", "'"), start, end: start + match[0].length });
    }
  }
  return words;
}

/**
 * The runs of words that are not in the longest sequence that both lists share. Each has the word before it too.
 * @param {Word[]} old
 * @param {Word[]} fresh
 */
function differences(old, fresh) {
  const width = fresh.length + 1;
  const table = new Uint16Array((old.length + 1) * width);
  const sharedFrom = (/** @type {number} */ i, /** @type {number} */ j) => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i -= 1) {
    for (let j = fresh.length - 1; j >= 0; j -= 1) {
      const isSame = old[i]?.text === fresh[j]?.text;
      table[i * width + j] = isSame
        ? sharedFrom(i + 1, j + 1) + 1
        : Math.max(sharedFrom(i + 1, j), sharedFrom(i, j + 1));
    }
  }
  const runs = [];
  for (let [i, j] = [0, 0]; i < old.length || j < fresh.length; [i, j] = [i + 1, j + 1]) {
    const [oldStart, freshStart] = [i, j];
    while (old[i]?.text !== fresh[j]?.text) {
      if (j >= fresh.length || (i < old.length && sharedFrom(i + 1, j) >= sharedFrom(i, j + 1))) i += 1;
      else j += 1;
    }
    const [removed, added] = [old.slice(oldStart, i), fresh.slice(freshStart, j)];
    if (removed.length > 0 && added.length > 0) runs.push({ removed, added, previous: old[oldStart - 1] });
  }
  return runs;
}

/**
 * The short replacement that turns `before` into `after`, however often it stands there and whatever has happened to
 * the punctuation. Of several, it is the first that looks like a name. It is null if there is none.
 * @param {string} before
 * @param {string} after
 */
export function replacementIn(before, after) {
  const [old, fresh] = [wordsOf(before), wordsOf(after)];
  if (Math.max(old.length, fresh.length) > MAX_WORDS_COMPARED) return null;
  const isShort = (/** @type {string} */ text) => /\p{L}/u.test(text) && text.length <= MAX_MISHEARD_LENGTH;
  /** @type {Map<string, {misheard: string, right: string}>} */
  const replacements = new Map();
  // A capital that was added beside a name is no part of it. So case counts only where nothing else has changed.
  const inLowerCase = (/** @type {Word[]} */ words) =>
    words.map((word) => ({ ...word, text: word.text.toLowerCase() }));
  const runs = differences(inLowerCase(old), inLowerCase(fresh));
  for (const { removed, added, previous } of runs.length > 0 ? runs : differences(old, fresh)) {
    let misheard = before.slice(removed[0]?.start, removed.at(-1)?.end);
    let right = after.slice(added[0]?.start, added.at(-1)?.end);
    // One Chinese character is a part of many words. In a name, it follows the family name.
    if (/^\p{Script=Han}$/u.test(misheard) && previous && previous.end === removed[0]?.start) {
      [misheard, right] = [previous.text + misheard, previous.text + right];
    }
    if (isShort(misheard) && isShort(right)) replacements.set(`${misheard}\n${right}`, { misheard, right });
  }
  const all = [...replacements.values()];
  return (all.length === 1 ? all[0] : all.find(({ right }) => !/^\p{Ll}/u.test(right))) ?? null;
}

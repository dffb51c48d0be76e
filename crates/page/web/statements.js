// Statements, and the lines that they rest on. A statement is inference, so it is always labelled so.

import { addressOf, titleOf } from "./cards.js";
import { element } from "./dom.js";
import { keyed } from "./redraw.js";
import { lineLink } from "./rows.js";
import { shortDayOf } from "./time.js";

/** @param {Statement} statement */
export const addressOfMatter = ({ id }) => `#/matter/${encodeURIComponent(id)}`;

/** @param {Statement} statement */
export const hasHistory = ({ replaces, replaced_by }) => replaces !== null || replaced_by !== null;

/**
 * Show this only beside the statement's lines.
 * @param {Statement} statement
 * @param {(Element | null)[]} controls
 */
export function statementNote({ text, replaced_by }, ...controls) {
  // Its memory has changed, and waits to be read again.
  if (text === "") return null;
  const label = replaced_by ? `Inferred · replaced on ${shortDayOf(replaced_by.started_at)}` : "Inferred";
  return element(
    "div",
    replaced_by ? "statement replaced" : "statement",
    element("span", "badge", label),
    element("span", "claim", text),
    ...controls,
  );
}

/** @param {Statement} statement */
export function statementWithHistory(statement) {
  const link = element("a", { href: addressOfMatter(statement) }, "History");
  return statementNote(statement, hasHistory(statement) ? link : null);
}

/**
 * Some lines of one memory, with what was inferred from them.
 * @param {Excerpt} excerpt
 * @param {(statement: Statement) => Element | null} drawStatement
 */
export function excerptBlock(excerpt, drawStatement = statementWithHistory) {
  const { memory_id, started_at, lines, statements, shared_by, media } = excerpt;
  const link = element("a", { href: addressOf(memory_id, lines[0]?.n) }, titleOf(excerpt));
  const node = element(
    "div",
    "excerpt stack tight",
    element(
      "p",
      "soft",
      `${shortDayOf(started_at)} · `,
      link,
      shared_by === null ? null : element("span", "badge", `Shared by ${shared_by}`),
      media ? element("span", "badge", "Podcast or television") : null,
    ),
    ...statements.map(drawStatement),
    ...lines.map((line) => lineLink({ id: memory_id, shared_by }, line)),
  );
  return keyed(`excerpt ${excerpt.source} ${statements[0]?.id ?? ""}`, node);
}

/**
 * All that was said on one matter, from the first word to the latest.
 * @param {Excerpt[]} excerpts
 */
export function matterHistory(excerpts) {
  const steps = excerpts.map((excerpt) => {
    const block = excerptBlock(excerpt, (statement) => statementNote(statement));
    const isLatest = excerpt.statements.every(({ replaced_by }) => replaced_by === null);
    const label = isLatest ? element("strong", "", "The latest word") : null;
    return keyed(`step ${block.dataset.key}`, element("li", isLatest ? "latest" : "", label, block));
  });
  return keyed("history", element("ol", "matter", ...steps));
}

/** @param {Excerpt[]} history */
export const matterOf = (history) =>
  history.flatMap(({ statements }) => statements).findLast(({ matter }) => matter !== "")?.matter ??
  "this matter";

// The history of one matter.

import { call, NotFoundError } from "../api.js";
import { element } from "../dom.js";
import { keepUpToDate } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { matterHistory, matterOf } from "../statements.js";

/**
 * It is empty if the statement has gone.
 * @param {string} statement_id
 * @param {AbortSignal} signal
 */
export async function loadHistory(statement_id, signal) {
  try {
    return (await call("ListStatements", { statement_id }, signal)).excerpts;
  } catch (error) {
    if (error instanceof NotFoundError) return [];
    throw error;
  }
}

/** @type {View} */
export async function matterView(root, [statementId = ""], signal) {
  await keepUpToDate(signal, async (run) => {
    const history = await loadHistory(statementId, run);
    const gone = element("p", "empty", "That statement has been rejected, or its lines have been forgotten.");
    updateChildren(root, [
      element("h1", "", `History of ${matterOf(history)}`),
      history.length > 0 ? keyed("matter", element("div", "card", matterHistory(history))) : gone,
    ]);
  });
}

// Says what a change has done, and offers to take back exactly that change.

import { call } from "../api.js";
import { button, notify } from "../dom.js";
import { refreshNow } from "../live.js";

/**
 * @param {string} message
 * @param {() => Promise<unknown>} undo
 */
export function offerUndo(message, undo) {
  const undoAndShow = async () => {
    await undo();
    await refreshNow();
    notify("Undone.");
  };
  const undoButton = button("Undo", undoAndShow, "undo");
  undoButton.ariaKeyShortcuts = "Control+Z Meta+Z";
  notify(message, undoButton);
}

/**
 * For a change that the daemon itself can undo. Call it directly after that change.
 * @param {string} message
 * @param {() => void} [afterUndo]
 */
export async function offerUndoOfLatestStep(message, afterUndo) {
  const latest = await call("Undo", { dry_run: true }).catch(() => null);
  if (latest === null) {
    notify(message);
    return;
  }
  offerUndo(message, () => call("Undo", { step: latest.step }).then(afterUndo));
}

/** @param {KeyboardEvent} event */
export function undoByKeyboard(event) {
  const { key, ctrlKey, metaKey, shiftKey, target } = event;
  if (key !== "z" || !(ctrlKey || metaKey) || shiftKey || !(target instanceof Element)) return;
  // While the user types, these keys undo the typing.
  if (target.closest("dialog, textarea, input:not([type=checkbox], [type=radio])")) return;
  const undoButton = document.querySelector("#notice .undo");
  if (!(undoButton instanceof HTMLElement)) return;
  event.preventDefault();
  undoButton.click();
}

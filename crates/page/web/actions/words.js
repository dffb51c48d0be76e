// Editing a line's words in its row, and making the same correction everywhere.

import { call } from "../api.js";
import { openDialog } from "../dialog.js";
import { button, element, sentence, setChildren } from "../dom.js";
import { checkbox } from "../fields.js";
import { refreshNow } from "../live.js";
import { replacementIn } from "../replacement.js";
import { counted } from "../text.js";
import { offerUndoOfLatestStep } from "./undo.js";

const EXAMPLES_SHOWN = 5;

/** @typedef {{misheard: string, right: string}} Replacement */

/** @type {Map<string, Map<number, string>>} */
const draftsByMemory = new Map();

/**
 * What the user has typed and not yet saved, by the line's number. It outlives rows and views, so nothing loses it.
 * @param {string} memoryId
 */
export function draftsOf(memoryId) {
  const drafts = draftsByMemory.get(memoryId) ?? new Map();
  draftsByMemory.set(memoryId, drafts);
  return /** @type {Map<number, string>} */ (drafts);
}

/**
 * @param {AbortSignal} view
 * @param {Replacement} replacement
 * @param {Replies["CorrectWords"]} preview
 */
function offerEverywhere(view, replacement, { changes, lines, memories }) {
  const learn = checkbox("Spell it this way from now on");
  const examples = changes.slice(0, EXAMPLES_SHOWN).map(({ after }) => element("li", "", after));
  const amount = `${counted(lines, "more line")}, in ${counted(memories, "conversation")}`;
  return openDialog(view, {
    title: `Change “${replacement.misheard}” to “${replacement.right}” everywhere?`,
    risk: "wide",
    content: [
      element("p", "", `Your line is saved. The old words are in ${amount}. Those will read:`),
      element(
        "ul",
        "preview",
        ...examples,
        changes.length > EXAMPLES_SHOWN ? element("li", "soft", "and more") : null,
      ),
      learn.node,
    ],
    cancelLabel: "Only this line",
    submitLabel: "Change everywhere",
    submit: async () => {
      const reply = await call("CorrectWords", { ...replacement, learn: learn.input.checked });
      if (reply.lines > 0) await offerUndoOfLatestStep(`Corrected ${counted(reply.lines, "more line")}.`);
    },
  });
}

/**
 * The editor for a line that has a draft. Enter saves, and Escape cancels.
 * @param {AbortSignal} view
 * @param {string} memoryId
 * @param {number} lineNumber
 * @param {() => string | undefined} storedText It gives the line's words as they are now.
 * @param {(saved: Line | null) => void} onClose
 */
export function wordsEditor(view, memoryId, lineNumber, storedText, onClose) {
  const drafts = draftsOf(memoryId);
  // A spelling checker may send the text to the browser's maker.
  const input = element("textarea", {
    value: drafts.get(lineNumber) ?? "",
    ariaLabel: "The words of this line",
    spellcheck: false,
  });
  input.addEventListener("input", () => drafts.set(lineNumber, input.value));
  const problem = element("p", { className: "problem", role: "alert" });
  /** @param {Line | null} saved */
  const close = (saved) => {
    drafts.delete(lineNumber);
    onClose(saved);
  };
  // The editor stays until all is ready. So the old words never show, and no dialog interrupts what comes next.
  const save = async () => {
    const text = input.value.trim();
    input.readOnly = true;
    try {
      const saved = await call("CorrectLine", { memory_id: memoryId, line: lineNumber, text });
      await offerUndoOfLatestStep(`Corrected line ${lineNumber}.`);
      const replacement = replacementIn(saved.previous_text, text);
      const [preview] = await Promise.all([
        replacement && call("CorrectWords", { ...replacement, dry_run: true }, view).catch(() => null),
        refreshNow(),
      ]);
      close(saved.line);
      if (replacement && preview && preview.lines > 0) offerEverywhere(view, replacement, preview);
    } catch (error) {
      setChildren(problem, ...sentence(error));
      input.readOnly = false;
    }
  };
  const saveButton = button(
    "Save",
    () => (input.value.trim() === storedText() ? close(null) : save()),
    "primary",
  );
  const cancelButton = button("Cancel", () => close(null));
  const editor = element(
    "div",
    "editor stack tight",
    input,
    problem,
    element("div", "row", saveButton, cancelButton),
  );
  editor.addEventListener("keydown", (event) => {
    // While Chinese is being typed, these two keys belong to the input method.
    if (event.isComposing) return;
    if (event.key === "Escape") close(null);
    if (event.key === "Enter" && event.target === input) {
      event.preventDefault();
      saveButton.click();
    }
  });
  return editor;
}

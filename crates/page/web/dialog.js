// Modal dialogs. Each belongs to a view: it closes with that view, and never opens after it.

import { element, notify, sentence, setChildren, setText } from "./dom.js";
import { restoreFocus } from "./focus.js";
import { refreshNow } from "./live.js";

/** @param {HTMLDialogElement} dialog */
const untilClosed = (dialog) => new Promise((resolve) => dialog.addEventListener("close", resolve));

/**
 * Shows a form until `submit` succeeds or the user closes it. Resolves to whether it has succeeded by then.
 * @param {AbortSignal} view
 * @param {object} options
 * @param {string} options.title
 * @param {import("./dom.js").Child[]} options.content
 * @param {"none" | "wide" | "destructive"} options.risk Unless it is none, only a press of its own button submits.
 * @param {string} [options.submitLabel] Without one, the dialog can only be cancelled.
 * @param {() => Promise<unknown>} [options.submit]
 * @param {string} [options.cancelLabel]
 * @returns {Promise<boolean>}
 */
export async function openDialog(view, options) {
  const { title, content, risk, submitLabel = "", submit, cancelLabel = "Cancel" } = options;
  for (let other = document.querySelector("dialog"); other; other = document.querySelector("dialog")) {
    await untilClosed(other);
  }
  if (view.aborted) return false;

  // On the heading, a stray Enter neither accepts the change nor throws away the work that led to it.
  const heading = element("h2", risk === "wide" ? { tabIndex: -1, autofocus: true } : "", title);
  const problem = element("p", { className: "problem", role: "alert" });
  const waiting = element("p", { className: "soft", role: "status" });
  const submitButton = element("button", { type: risk === "none" ? "submit" : "button" }, submitLabel);
  submitButton.className = { none: "primary", wide: "", destructive: "danger" }[risk];
  const cancelButton = element("button", { type: "button", autofocus: risk === "destructive" }, cancelLabel);
  const buttons = element("div", "row buttons", cancelButton, submit ? submitButton : null);
  const form = element("form", "stack", heading, ...content, problem, waiting, buttons);
  const dialog = element("dialog", { ariaLabel: title }, form);

  /** A call that has been sent cannot be taken back, so nothing may look as if it cancels it. */
  const setBusy = (/** @type {boolean} */ isBusy) => {
    submitButton.ariaDisabled = isBusy ? "true" : null;
    setText(submitButton, isBusy ? "Working…" : submitLabel);
    setText(cancelButton, isBusy ? "Close" : cancelLabel);
    setText(waiting, isBusy ? "This has been sent, and goes on if you close the dialog." : "");
  };
  let hasSucceeded = false;
  const trySubmit = async () => {
    if (submitButton.ariaDisabled || !form.reportValidity()) return;
    setBusy(true);
    try {
      await submit?.();
    } catch (error) {
      if (dialog.open) setChildren(problem, ...sentence(error));
      else notify(error);
      setBusy(false);
      return;
    }
    hasSucceeded = true;
    await refreshNow();
    dialog.close();
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (risk === "none") trySubmit();
  });
  // The second half of a double click was aimed at whatever opened the dialog.
  submitButton.addEventListener("click", ({ detail }) => risk !== "none" && detail < 2 && trySubmit());
  const close = () => dialog.close();
  cancelButton.addEventListener("click", close);
  view.addEventListener("abort", close);
  document.body.append(dialog);
  dialog.showModal();
  await untilClosed(dialog);
  view.removeEventListener("abort", close);
  dialog.remove();
  if (!view.aborted) restoreFocus();
  return hasSucceeded;
}

// Modal forms.

import { element, sentence } from "./dom.js";

/**
 * Asks, and runs `submit` until it succeeds or the user gives up. Resolves to whether it succeeded.
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 * @param {string} verb
 * @param {() => Promise<unknown>} submit
 * @returns {Promise<boolean>}
 */
export function ask(title, content, verb, submit, isDangerous = false) {
  const problem = element("p", { className: "problem", role: "alert" });
  const go = element("button", isDangerous ? "danger" : "primary", verb);
  const cancel = element("button", { type: "button", autofocus: isDangerous }, "Cancel");
  cancel.addEventListener("click", () => dialog.close());
  const buttons = element("div", "row buttons", cancel, go);
  const form = element("form", "stack", element("h2", "", title), ...content, problem, buttons);
  const dialog = element("dialog", { ariaLabel: title }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    go.disabled = true;
    try {
      await submit();
      dialog.close("done");
    } catch (error) {
      problem.textContent = sentence(error);
    }
    go.disabled = false;
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

/** The browser is not to keep what is typed. @param {string} label @param {Partial<HTMLInputElement>} properties */
export function field(label, properties) {
  const input = element("input", { autocomplete: "off", ...properties });
  return /** @type {const} */ ([element("label", "field", label, input), input]);
}

/** @param {string} label @param {Partial<HTMLInputElement>} properties */
export function choice(label, properties) {
  const input = element("input", properties);
  return /** @type {const} */ ([element("label", "choice", input, label), input]);
}

/** Returns the group, and the function that gives the chosen value. @param {string} label @param {[string, string][]} options @param {string} chosen */
export function radios(label, options, chosen) {
  const all = options.map(([value, words]) =>
    choice(words, { type: "radio", name: label, value, checked: value === chosen }),
  );
  const group = element("div", { role: "radiogroup", ariaLabel: label }, ...all.map(([node]) => node));
  return /** @type {const} */ ([group, () => all.find(([, input]) => input.checked)?.[1].value ?? chosen]);
}

// The inputs of forms.

import { element } from "./dom.js";
import { FIRST_DATE, LAST_DATE } from "./time.js";

/**
 * Autocomplete is off, so that the browser does not store names and titles.
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 */
export function textField(label, properties) {
  const input = element("input", { autocomplete: "off", ...properties });
  return { node: element("label", "field", label, input), input };
}

/**
 * @param {string} label
 * @param {string} value
 */
export function dateField(label, value) {
  const input = element("input", { type: "date", value, min: FIRST_DATE, max: LAST_DATE });
  return { node: element("label", "row soft", label, input), input };
}

/** @param {string} label */
export function checkbox(label) {
  const input = element("input", { type: "checkbox" });
  return { node: element("label", "choice", input, label), input };
}

/**
 * @param {string} name
 * @param {string} initialValue
 * @param {{value: string, label: string}[]} options
 */
export function radioGroup(name, initialValue, options) {
  const node = element("div", { role: "radiogroup", ariaLabel: name });
  for (const { value, label } of options) {
    const input = element("input", { type: "radio", name, value, checked: value === initialValue });
    node.append(element("label", "choice", input, label));
  }
  const value = () =>
    [...node.querySelectorAll("input")].find((input) => input.checked)?.value ?? initialValue;
  return { node, value };
}

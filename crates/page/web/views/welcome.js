// Tells a new user what to do next, until they say that they are done.

import { button, element, sentence } from "../dom.js";
import { keyed } from "../redraw.js";

/** @typedef {import("../dom.js").Child} Child */

/** The daemon cannot tell whether an assistant is connected, so the browser remembers where the user stands. */
const STORAGE_NAME = "welcome";
/** @type {Record<string, string>} What to do, by the state of capture. */
const HOW_TO_LISTEN = {
  paused: "Earmark is paused. Press Resume",
  off: "Earmark was started without a microphone. Stop it, and start it again with `earmark run`",
  starting: "Earmark begins to listen when its models are ready",
  silent:
    "The microphone gives no sound. Unmute it, and allow Earmark to use it in the system's privacy settings",
  unavailable:
    "Earmark cannot listen, for the reason above. `earmark devices` lists the microphones that it finds, and `earmark doctor` says what is wrong",
};

/** @param {string} text */
const doneStep = (text) => element("li", "done", text);

/** @param {Child[]} content */
const openStep = (...content) => element("li", "", ...content);

function enrolAdvice() {
  const link = element("a", { href: "#/voice" }, "Teach Earmark your voice");
  return [link, ", so that your lines read Me. It takes half a minute."];
}

/** @param {Status} status */
function modelsStep(status) {
  const notReady = status.models.filter((model) => model.state !== "ready");
  if (notReady.length === 0) return doneStep("The models are ready.");
  if (notReady.every((model) => model.problem === null))
    return openStep("The models are being fetched or loaded.");
  return openStep(
    ...sentence("Some models are missing. Run `earmark models fetch`, which says more if it fails"),
  );
}

/** @param {Status} status */
function speakingStep({ capture, finished_memories }) {
  if (finished_memories > 0) return doneStep("You have a first memory.");
  const outcome = "appears above, and becomes a memory when the conversation ends.";
  return openStep(
    capture === "recording"
      ? `Say something. It ${outcome}`
      : `Once Earmark is listening, what you say ${outcome}`,
  );
}

/** @param {Status} status */
export function welcome(status) {
  if (status.finished_memories === 0 && localStorage.getItem(STORAGE_NAME) === null) {
    localStorage.setItem(STORAGE_NAME, "shown");
  }
  if (localStorage.getItem(STORAGE_NAME) !== "shown") {
    return status.enrolled ? null : element("p", "card", ...enrolAdvice());
  }
  const lacksDetector = status.models.some(({ job, state }) => job === "voice_activity" && state !== "ready");
  const howToListen =
    HOW_TO_LISTEN[status.capture === "unavailable" && lacksDetector ? "starting" : status.capture];
  const steps = element(
    "ol",
    "steps",
    modelsStep(status),
    howToListen ? openStep(...sentence(howToListen)) : doneStep("The microphone works."),
    status.enrolled ? doneStep("Your voice is enrolled.") : openStep(...enrolAdvice()),
    speakingStep(status),
    openStep(
      ...sentence(
        "Connect an assistant with `earmark mcp install claude-desktop`, or with `claude-code` or `cursor` as " +
          "its last word. Then ask it what you just said",
      ),
    ),
  );
  const dismiss = () => {
    localStorage.setItem(STORAGE_NAME, "dismissed");
    document.querySelector("main")?.focus();
    document.querySelector(".welcome")?.remove();
  };
  const consent = "Everything stays on this computer. Recording other people may need their consent.";
  const heading = element("div", "row spread", element("h2", "", "Getting started"), button("Hide", dismiss));
  return keyed(
    "welcome",
    element("section", "welcome card stack", heading, steps, element("p", "soft", consent)),
  );
}

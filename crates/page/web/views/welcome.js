// What to do next, until Earmark has a voice and a memory.

import { element, sentence } from "../dom.js";

/** @param {boolean} isDone @param {import("../dom.js").Child[]} words */
const step = (isDone, ...words) => element("li", isDone ? "done" : "", ...words);

/** @param {string} text */
const command = (text) => element("code", "", text);

/** @param {Status} status */
export function welcome(status) {
  if (status.enrolled && status.finished_memories > 0) return null;
  const enrol = [
    element("a", { href: "#/voice" }, "Teach Earmark your voice"),
    ", so that your lines read Me. It takes half a minute.",
  ];
  if (status.finished_memories > 0) return element("p", "card", ...enrol);

  const waiting = status.models.filter((model) => model.state !== "ready");
  const wait = (/** @type {Status["models"][0]} */ model) =>
    sentence(model.problem ?? `${model.name} is being fetched or loaded`);
  const steps = [
    waiting.length === 0 ? step(true, "The models are ready.") : step(false, waiting.map(wait).join(" ")),
    status.capture === "recording"
      ? step(true, "The microphone works.")
      : step(
          false,
          "Get Earmark listening. If that fails, ",
          command("earmark doctor"),
          " says how to mend it.",
        ),
    status.enrolled ? step(true, "Your voice is enrolled.") : step(false, ...enrol),
    step(false, "Say something. It appears below, and becomes a memory when the conversation ends."),
    step(
      false,
      "Connect an assistant with ",
      command("earmark mcp install"),
      ", and ask it what you just said.",
    ),
  ];
  const consent = element(
    "p",
    "soft",
    "Everything stays on this computer. Recording other people may need their consent.",
  );
  return element(
    "section",
    "card stack",
    element("h2", "", "Getting started"),
    element("ol", "steps", ...steps),
    consent,
  );
}

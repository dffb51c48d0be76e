// The panel at the top of Now: whether Earmark is listening, and the buttons that change that.

import { forget } from "../actions/forget.js";
import { call } from "../api.js";
import { openDialog } from "../dialog.js";
import { button, element, levelMeter, notify, sentence, setText } from "../dom.js";
import { radioGroup } from "../fields.js";
import { DISCONNECTED, showCaptureState } from "../live.js";
import { updateChildren } from "../redraw.js";
import { hourAndMinuteOf } from "../time.js";

/** Every line takes a few seconds to be recognised. Only a longer lag is shown. */
const NOTABLE_LAG_SECONDS = 5;
const FORGET_LAST_SECONDS = 600;
const UNTIL_RESUMED = "";

/** @param {AbortSignal} view */
function pause(view) {
  const seconds = radioGroup("Length", UNTIL_RESUMED, [
    { value: UNTIL_RESUMED, label: "Until I resume" },
    { value: "1800", label: "30 minutes" },
    { value: "7200", label: "2 hours" },
  ]);
  return openDialog(view, {
    title: "Pause listening",
    risk: "none",
    content: [seconds.node],
    submitLabel: "Pause",
    submit: () =>
      call("Pause", seconds.value() === UNTIL_RESUMED ? {} : { seconds: Number(seconds.value()) }),
  });
}

/** Resolves to what the user is told. */
async function endConversation() {
  const { finished, still_recognising } = await call("End");
  if (finished[0]) {
    return `You ended the conversation of ${hourAndMinuteOf(finished[0].started_at)}. New talk begins another.`;
  }
  return still_recognising ? "Ended. Its last words are still being recognised." : "Nothing was ongoing.";
}

/** @param {AbortSignal} view */
export function controlPanel(view) {
  const heading = element("h1", "", "Connecting");
  const detail = element("div", "soft");
  const warnings = element("div", "stack tight problem");
  const meter = levelMeter();
  let isPaused = false;
  const pauseButton = button("Pause", () => (isPaused ? call("Resume") : pause(view)));
  const forgetLast = () => forget(view, { last_seconds: FORGET_LAST_SECONDS });
  const buttons = element(
    "div",
    "row",
    pauseButton,
    button("End conversation", async () => notify(await endConversation())),
    button("Forget last 10 min", forgetLast, "danger"),
  );
  const topRow = element("div", "row spread", element("div", "", heading, detail), buttons);

  /** @param {Omit<WatchReply, "memories"> | null} state It is null when the daemon does not answer. */
  const update = (state) => {
    isPaused = state?.capture === "paused";
    const lag =
      state && state.behind_seconds >= NOTABLE_LAG_SECONDS
        ? ` Lines are ${state.behind_seconds} s behind.`
        : null;
    // A warning that only repeats the detail is left out.
    const otherWarnings = state?.warnings.filter((warning) => !warning.includes(state.capture_detail)) ?? [];
    setText(heading, showCaptureState(state?.capture ?? DISCONNECTED));
    updateChildren(detail, [state ? element("p", "", ...sentence(state.capture_detail), lag) : null]);
    updateChildren(
      warnings,
      otherWarnings.map((warning) => element("p", "", ...sentence(warning))),
    );
    setText(pauseButton, isPaused ? "Resume" : "Pause");
    pauseButton.classList.toggle("primary", isPaused);
    meter.setLevel(state?.input_level_db ?? null);
  };
  return { node: element("section", "card stack", topRow, meter.node, warnings), update };
}

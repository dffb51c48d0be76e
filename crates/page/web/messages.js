// The daemon words its messages for programs and for the command line. This puts them in the page's words.

import { asSentence } from "./text.js";

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/^memory_id is .*/, "this memory is not here. It may have been forgotten"],
  [
    /^memory_id names an ongoing memory.*/,
    "this conversation is still going on. Press End conversation first",
  ],
  [/^memory_id names a shared memory/, "this is a shared memory"],
  [/^line is \d+, which is this memory's first.*/, "pick the line at which the second conversation begins"],
  [/^(line\w*|line_ranges\.\w+) is \d+, but .*/, "that line is no longer in this memory"],
  [/^line_ranges has .*/, "too many separate parts are picked. Share them in several files"],
  [
    /^line \d+ cannot teach: (.*); leave teach out/,
    "Earmark cannot learn from this line: $1. Untick “Learn this voice”",
  ],
  [/^teach needs name.*/, "give a name, or untick “Learn this voice”"],
  [/^\w*name is (".*"), which is a mark.*/, "the name cannot be $1, which is a mark. Choose another"],
  [/^\w*name is empty.*/, "give a name"],
  [/^\w*name (is|must) /, "the name $1 "],
  [/^text is empty.*/, "a line cannot be empty. To delete it, choose Forget this line"],
  [/^(text|title|query|question) (has|must) /, "the $1 $2 "],
  [/^time_from is .*time_to.*|^time_to is .*time_from.*/, "the first date is after the second"],
  [/^(time_from|time_to|date|due) is .*/, "that is not a date that Earmark can read"],
  [
    /^there is nothing to undo.*/,
    "it is too late to undo that. Time has passed, or something has been deleted since",
  ],
  [/^id is .*no commitment.*/, "that promise is no longer there. Its line may have been forgotten"],
  [/^statement_id is .*/, "that statement is no longer there"],
  [/^person is .*/, "no line and no voice has that name"],
  [/^voice is .*/, "that voice has a name by now, or its lines were forgotten"],
  [/; enrol with --replace to keep only one/, ""],
  [/; `earmark (people|profiles)` lists .*/, ""],
  [/until `earmark resume`/, "until you resume"],
  [/(title or summary|title|summary) of \S+ (rests|stays)/, "$1 $2"],
  [
    /keep_audio_days is 0, so no audio is kept\. Set it in config\.toml/,
    "no audio is kept. Set `keep_audio_days` in `config.toml`",
  ],
];

/**
 * An error or a message as a sentence. Commands to type stand between backticks.
 * @param {unknown} message
 */
export function inPageWords(message) {
  let text = message instanceof Error ? message.message : String(message);
  for (const [pattern, replacement] of REWORDINGS) text = text.replace(pattern, replacement);
  return asSentence(text);
}

//! The explanations and examples that end each command's `--help`.

pub const OVERVIEW: &str = "\
Examples:
  earmark setup                     # the first time
  earmark ui                        # see it working
  earmark search the launch date    # find a conversation
  earmark help search               # read about one command

Write a TIME as '2026-03-05 09:00' or 2026-03-05 in your time zone, as RFC 3339, as epoch milliseconds,
or as a period such as today, yesterday or last_week.

Settings come from flags, then the environment, then config.toml in Earmark's home.";

pub const SETUP: &str = "\
Setup asks before each step. You can run it again, and it skips what is already done.

Examples:
  earmark setup";

pub const RUN: &str = "\
The daemon runs in the foreground until you press Ctrl-C. To start it each time that you log in, use
`earmark service install`.

Examples:
  earmark run
  earmark run --system-audio                     # also hear the other side of a call
  earmark run --replay talk.wav --language en    # try it without a microphone";

pub const UI: &str = "\
The page shows the live transcript, past days and search. Only this computer can open it, and the
daemon must be running. A browser that was let in can come back after a restart, until you revoke that.

Examples:
  earmark ui
  earmark ui --no-open
  earmark ui --revoke";

pub const WATCH: &str = "\
Each line is printed when it is recognised. Press Ctrl-C to stop.

Examples:
  earmark watch
  earmark watch --json    # one JSON object for each update";

pub const DOCTOR: &str = "\
Doctor tries the settings, the daemon, the data, the microphone, the models and your assistants.
It downloads nothing. It exits with 1 if a check fails.

Examples:
  earmark doctor";

pub const STATUS: &str = "\
Status exits with 0 if the daemon answers, and with 1 if it does not.

Examples:
  earmark status
  earmark status --json";

pub const ENROLL: &str = "\
Earmark marks a line Me only when it recognises your voice. It needs at least 3 seconds of speech,
and 15 seconds are better. Enrol again for each microphone or language that you use.

Examples:
  earmark enroll                       # record your voice for 20 seconds
  earmark enroll kim.wav --name Kim    # learn another person's voice from a file";

pub const PROFILES: &str = "\
Examples:
  earmark profiles
  earmark profiles remove Kim";

pub const PROFILES_LIST: &str = "\
Examples:
  earmark profiles list";

pub const PROFILES_REMOVE: &str = "\
Lines that were marked by this voice lose their marks. Your own corrections stay.

Examples:
  earmark profiles remove Kim
  earmark profiles remove Me
  earmark profiles remove Kim --enrolment 2    # undo one bad enrolment";

pub const PEOPLE: &str = "\
Names are compared without regard to case, so Kim and kim are one person.

Examples:
  earmark people
  earmark people name m7k2qd9a:12 Kim";

pub const PEOPLE_SHOW: &str = "\
It also works for a person who is only spoken of.

Examples:
  earmark people show Kim";

pub const PEOPLE_ALIAS: &str = "\
Searches, filters and `earmark people show` then take either name.

Examples:
  earmark people alias 'Wang Lei' Dad
  earmark people alias 'Wang Lei' Dad --remove";

pub const PEOPLE_LIST: &str = "\
A voice is listed once it has been heard in two conversations. Each comes with lines to recognise it by.

Examples:
  earmark people list";

pub const PEOPLE_NAME: &str = "\
Earmark learns the voice from a few of its lines. `earmark people remove` undoes that.

Examples:
  earmark people name m7k2qd9a:12 Kim";

pub const PEOPLE_RENAME: &str = "\
If someone has the new name already, the two become one person. Spoken words are not changed.

Examples:
  earmark people rename Kim 'Kim Lee'";

pub const PEOPLE_IGNORE: &str = "\
Earmark must know their voice, and keeps it for this. It cannot promise to leave out every word, and what
others say about them stays. To delete what they have said so far, use `earmark forget --person`.

Examples:
  earmark people ignore Kim
  earmark people ignore Kim --stop";

pub const PEOPLE_REMOVE: &str = "\
What they said stays. To delete that too, use `earmark forget`.

Examples:
  earmark people remove Kim";

pub const MARK: &str = "\
`earmark transcript` shows the line numbers. Earmark never changes a mark that you have corrected.

Examples:
  earmark mark m7k2qd9a 12 me
  earmark mark m7k2qd9a 13 others --name Kim
  earmark mark m7k2qd9a 13 others --name Kim --teach    # also learn Kim's voice";

pub const PLAY: &str = "\
Audio is kept only if you set keep_audio_days in config.toml. Long pauses between lines are shortened.

Examples:
  earmark play m7k2qd9a --lines 12
  earmark play m7k2qd9a --out talk.wav";

pub const REFINE: &str = "\
It needs keep_audio_days and refine_model in config.toml. The daemon does the same by itself on mains
power. Line numbers, times, marks and your own corrections stay as they are.

Examples:
  earmark refine
  earmark refine m7k2qd9a";

pub const CORRECT: &str = "\
With --from, Earmark shows what will change and asks first. It then offers to learn the spelling for
new lines. Only whole words match. Words that you write with a capital match only words with one.

Examples:
  earmark correct m7k2qd9a 12 'We do not have to use metal.'
  earmark correct --from Shivon --to Siobhan";

pub const SPELLINGS: &str = "\
`earmark correct --from WORDS --to WORDS` teaches a spelling.

Examples:
  earmark spellings
  earmark spellings remove Shivon";

pub const SPELLINGS_LIST: &str = "\
Examples:
  earmark spellings list";

pub const SPELLINGS_REMOVE: &str = "\
Lines that have been corrected stay as they are.

Examples:
  earmark spellings remove Shivon";

pub const SPLIT: &str = "\
That line and all later ones become a new memory, and keep their numbers.

Examples:
  earmark split m7k2qd9a 48";

pub const UNDO: &str = "\
Run it again to take back the change before that. A change can be undone for 30 minutes, unless you have
forgotten, removed or replaced something since.

Examples:
  earmark undo";

pub const RETITLE: &str = "\
The memory must be finished.

Examples:
  earmark retitle m7k2qd9a Launch date";

pub const IMPORT: &str = "\
Import reads audio files, memory records, shared memories, subtitles (SRT, WebVTT and SBV), the timed
text or JSON of meeting and transcription programs, and the exports of omi, Limitless and Bee.
It returns when all of it can be searched. A file is only imported once.

Without --at, an audio file's time comes from its metadata, then from its name or its Zoom folder,
then from the time at which it was last modified. Import says which one it used.

Examples:
  earmark import walk.m4a --at '2026-03-05 09:00'
  earmark import standup.vtt --me 'Kim Lee'
  earmark import voice-memos/ trip.json";

pub const EXPORT: &str = "\
Records hold every memory and note, one on each line, and `earmark import` reads them back.

Examples:
  earmark export > memories.jsonl
  earmark export m7k2qd9a --format markdown";

pub const SHARE: &str = "\
The file is plain text. It holds no audio and no voiceprints.

Examples:
  earmark share m7k2qd9a --as Kim --out trip.json
  earmark share m7k2qd9a --as Kim --lines 12-30 --out trip.json";

pub const CONTEXT: &str = "\
Context also says whether Earmark is listening, and how far recognition is behind.

Examples:
  earmark context";

pub const LIST: &str = "\
Examples:
  earmark list
  earmark list --from 2026-03-01 --to 2026-03-05";

pub const SEARCH: &str = "\
Search matches both words and meaning. A weak match is only the closest, and may not answer at all.
Read a result with `earmark transcript` to see who said what.

Examples:
  earmark search who books the flights
  earmark search 接口方案 --scope all";

pub const ASK: &str = "\
The answer comes with the lines that it rests on. Without summary_url, you get the lines alone.

Examples:
  earmark ask when is the launch";

pub const READ: &str = "\
It sends the transcripts to summary_url, and says first how much that is. It returns when all can be searched.

Examples:
  earmark read --dry-run
  earmark read
  earmark read m7k2qd9a";

pub const STATEMENTS: &str = "\
A statement is inference, and its lines are the evidence. When you reject one, what it had replaced stands again.

Examples:
  earmark statements m7k2qd9a
  earmark statements --history s4c8x2ma
  earmark statements --reject s4c8x2ma";

pub const COMMITMENTS: &str = "\
Only a line's mark says who made a promise. One in an unmarked line is listed with an unknown speaker.

Examples:
  earmark commitments
  earmark commitments --state done --from this_week
  earmark commitments --with Kim
  earmark commitments done c3h7w0ke";

pub const COMMITMENTS_DONE: &str = "\
Examples:
  earmark commitments done c3h7w0ke";

pub const COMMITMENTS_CANCEL: &str = "\
Examples:
  earmark commitments cancel c3h7w0ke";

pub const COMMITMENTS_REOPEN: &str = "\
Use it also when a reader has wrongly taken a commitment to be settled. No reader then closes it again.

Examples:
  earmark commitments reopen c3h7w0ke";

pub const COMMITMENTS_DISMISS: &str = "\
Examples:
  earmark commitments dismiss c3h7w0ke";

pub const COMMITMENTS_DUE: &str = "\
Examples:
  earmark commitments due c3h7w0ke 2026-03-20
  earmark commitments due c3h7w0ke next Friday";

pub const COMMITMENTS_ADD: &str = "\
Its words are saved as a note. To delete it, forget that note.

Examples:
  earmark commitments add return the ladder on Friday --to Kim";

pub const WEEK: &str = "\
A week starts on Monday. The note says what was decided, changed and done, what is open, and where the time went.

Examples:
  earmark week
  earmark week last_week";

pub const DAY: &str = "\
The note has YAML front matter, people as links and commitments as tasks, as Obsidian reads them.

Examples:
  earmark day
  earmark day yesterday > ~/Notes/yesterday.md";

pub const TRANSCRIPT: &str = "\
Me is you, and Others is someone else. A line has no mark when its speaker is unknown.

Examples:
  earmark transcript m7k2qd9a
  earmark transcript m7k2qd9a --time-anchor 09:03:44";

pub const NOTE: &str = "\
`earmark query` and `earmark recall` find notes. `earmark search` finds only what was spoken.

Examples:
  earmark note Book the flights --kind plan --about Lisbon
  earmark note - --kind reflection    # read the text from standard input";

pub const QUERY: &str = "\
A result must pass every filter that you give. Without a question, results are listed newest first.

A sweep lets a program read everything once: run --sweep, handle the results, then pass the printed
cursor to --ack. Until you do, the same results come again.

Examples:
  earmark query budget --with Kim --timeframe last_week
  earmark query --kind plan --mode counts
  earmark query --sweep --consumer journal";

pub const RECALL: &str = "\
Each excerpt has a date and a source. Pass a source to --source to read what was said around it.

Examples:
  earmark recall what did we decide about the launch --max-chars 2000
  earmark recall --source 'm7k2qd9a#12-14'";

pub const PLACE: &str = "\
Each memory that begins from now on is stored with this place.

Examples:
  earmark place Seoul/Gangnam/Office
  earmark place --clear";

pub const EDIT: &str = "\
Repeat a flag to add or remove several people or things.

Examples:
  earmark edit m7k2qd9a --importance 8 --add-person Lee
  earmark edit m7k2qd9a --summary 'We launch on the 12th.'
  earmark edit m7k2qd9a --media    # it was a podcast, so rank it below real talk";

pub const END: &str = "\
Earmark goes on listening, and the next speech starts a new memory. Without this command, a memory
finishes after a silence, which is 3 minutes by default.

Examples:
  earmark end";

pub const PAUSE: &str = "\
A pause also finishes the ongoing memory, and drops what wearables capture in that time. It holds
even if the daemon restarts.

Examples:
  earmark pause        # until you run `earmark resume`
  earmark pause 30m";

pub const RESUME: &str = "\
Examples:
  earmark resume";

pub const FORGET: &str = "\
Forget shows what it will delete, and asks first. It cannot be undone. It does not reach the backups
and exports that you made earlier. If a note quotes the lines, it offers to delete that too.

Examples:
  earmark forget m7k2qd9a
  earmark forget m7k2qd9a --lines 1-4,8-11
  earmark forget --last 10m
  earmark forget --person Kim";

pub const BACKUP: &str = "\
You can make a backup while Earmark is listening. The file is not encrypted. Without --all, it has no
kept audio and no settings.

Examples:
  earmark backup ~/backups/earmark.db
  earmark backup --all ~/earmark.zip";

pub const RESTORE: &str = "\
Stop the daemon first. A pause stays in force, and what you have forgotten since the backup is forgotten
again. Tokens are not restored, so create them again afterwards.

Examples:
  earmark restore ~/backups/earmark.db --replace";

pub const DEVICES: &str = "\
A star shows the microphone that Earmark listens to. To choose another, set device in config.toml.

Examples:
  earmark devices";

pub const SEND: &str = "\
Send is a bridge between a wearable and the daemon. It keeps the audio in an outbox on disk until the
daemon has stored it, so a lost connection loses nothing.

Examples:
  earmark send walk.m4a --device pendant --place Seoul/Park
  earmark send --mic --to https://laptop:7700 --token TOKEN";

pub const OUTBOX: &str = "\
`earmark send` keeps audio in the outbox until the daemon has it. The daemon refuses a stream whose time
cannot be right. Such a stream stays in the outbox until you redate it or drop it.

Examples:
  earmark outbox
  earmark outbox redate pendant 3fa85f64 --at '2026-03-05 09:00'";

pub const OUTBOX_LIST: &str = "\
Examples:
  earmark outbox list";

pub const OUTBOX_REDATE: &str = "\
The stream goes out with the next `earmark send` for its device.

Examples:
  earmark outbox redate pendant 3fa85f64 --at '2026-03-05 09:00'";

pub const OUTBOX_DROP: &str = "\
Examples:
  earmark outbox drop pendant 3fa85f64";

pub const TOKENS: &str = "\
A program needs a token to call the daemon over TCP. Commands on this computer need none.

Examples:
  earmark tokens
  earmark tokens create phone --role send";

pub const TOKENS_LIST: &str = "\
Examples:
  earmark tokens list";

pub const TOKENS_CREATE: &str = "\
The token is printed only this once, so copy it now.

Examples:
  earmark tokens create phone --role send";

pub const TOKENS_REVOKE: &str = "\
Connections that are using the token are closed too.

Examples:
  earmark tokens revoke phone";

pub const MCP: &str = "\
An assistant starts `earmark mcp` itself, and talks to it on standard input and output. Use
`earmark mcp install` to set that up.

Examples:
  earmark mcp install claude-desktop
  earmark mcp --tools all
  earmark mcp --http 127.0.0.1:7702";

pub const MCP_INSTALL: &str = "\
The assistant's other settings stay as they are. Restart the assistant afterwards.

Quit Claude Desktop first. While it runs, it writes its own copy of the settings back over the file.

Examples:
  earmark mcp install claude-desktop
  earmark mcp install cursor --tools all --print";

pub const MODELS: &str = "\
Earmark downloads each model when it first needs it. You can also fetch them in advance.

Examples:
  earmark models
  earmark models fetch medium";

pub const MODELS_LIST: &str = "\
Examples:
  earmark models list";

pub const MODELS_FETCH: &str = "\
Examples:
  earmark models fetch           # all that your settings need
  earmark models fetch medium";

pub const MODELS_REMOVE: &str = "\
Examples:
  earmark models remove medium";

pub const SERVICE: &str = "\
The service is a systemd user unit on Linux, and a launchd agent on macOS.

Examples:
  earmark service install
  earmark service uninstall";

pub const SERVICE_INSTALL: &str = "\
The service does not see your shell's environment, so put your settings in config.toml.

Examples:
  earmark service install
  earmark service install --print launchd";

pub const SERVICE_UNINSTALL: &str = "\
Examples:
  earmark service uninstall";

pub const COMPLETIONS: &str = "\
Examples:
  earmark completions bash > ~/.local/share/bash-completion/completions/earmark
  earmark completions zsh > ~/.zfunc/_earmark";

// The fields that the page uses of the messages in proto/earmark/v1/earmark.proto.

interface Memory {
  id: string;
  status: "ongoing" | "finished";
  title: string | null;
  summary: string | null;
  started_at: string;
  ended_at: string;
  participants: string[];
  invited: string[];
  shared_by: string | null;
  total: number;
  line_count: number;
  place: string | null;
  media: boolean;
}

interface Line {
  n: number;
  started_at: string;
  speaker: "me" | "others" | "sharer" | null;
  mark_origin: "voice" | "user" | "import" | null;
  text: string;
  matches: { start: number; end: number }[];
  person: string | null;
  text_origin: "refined" | "user" | null;
}

interface UnclearSpeech {
  after_line: number;
  left_out: boolean;
  started_at: string;
  ended_at: string;
}

interface LineRange {
  first: number;
  last: number;
}

interface LaterMemory {
  memory_id: string;
  started_at: string;
  line: number;
  title: string | null;
}

/** What is not known is left out. */
interface Commitment {
  id: string;
  state: "open" | "done" | "cancelled" | "dismissed";
  origin: "rules" | "reader" | "user";
  side: "owed_by_me" | "owed_to_me" | "between_others" | "unknown_speaker";
  overdue: boolean;
  task?: string;
  settled_at?: string;
  settled_in?: Citation;
  moved_in?: Citation;
  memory_id: string;
  line: number;
  text: string;
  spoken_at: string;
  by?: string;
  person?: string;
  to?: string;
  due?: string;
  request?: Line;
}

interface Citation {
  memory_id: string;
  line: Line;
}

interface Statement {
  id: string;
  text: string;
  matter: string;
  lines: number[];
  replaces: LaterMemory | null;
  replaced_by: LaterMemory | null;
}

interface Excerpt {
  source: string;
  memory_id: string;
  title: string | null;
  started_at: string;
  shared_by: string | null;
  media: boolean;
  lines: Line[];
  statements: Statement[];
}

interface Person {
  name: string;
  enrolments: number;
  memories: number;
  lines: number;
  last_heard_at: string | null;
  ignored: boolean;
  audible_line: SampleLine | null;
}

interface SampleLine {
  memory_id: string;
  line: Line;
  has_audio: boolean;
}

interface UnnamedVoice {
  id: string;
  memories: number;
  last_heard_at: string;
  samples: SampleLine[];
}

/** The file that Share returns. */
interface ShareFile {
  started_at: string;
  title?: string;
  summary?: string;
  participants?: string[];
  lines: { n: number; speaker?: string | null; person?: string; text: string }[];
}

interface Pending {
  started_at: string;
  text: string;
}

interface Status {
  capture: string;
  capture_detail: string;
  models: { job: string; name: string; state: string; problem: string | null }[];
  enrolled: boolean;
  finished_memories: number;
  problems: string[];
  sharers: string[];
  ignored_people: string[];
  input_level_db: number | null;
  behind_seconds: number;
  keep_audio_days: number;
  change_count: number;
  timezone: string;
}

interface WatchedMemory {
  memory: Memory;
  lines: Line[];
  forgotten_lines: number[];
  pending: Pending[];
}

interface SearchHit {
  memory: Memory;
  lines: Line[];
  more_lines: Line[];
  statements: Statement[];
  later: LaterMemory[];
}

interface Profile {
  name: string | null;
  enrolments: number;
  speech_seconds: number;
  history: { number: number; speech_seconds: number; enrolled_at: string | null }[];
}

interface WatchReply {
  capture: string;
  capture_detail: string;
  input_level_db: number | null;
  behind_seconds: number;
  warnings: string[];
  memories: WatchedMemory[];
}

interface Replies {
  GetStatus: Status;
  ListMemory: { memories: Memory[]; next_cursor: string | null };
  QueryMemory: { entries: { memory: Memory; lines: Line[] }[]; next_cursor: string | null };
  SearchMemory: { hits: SearchHit[]; weak_hits: SearchHit[]; notes: string[]; total: number };
  ListLaterMemories: { later: LaterMemory[] };
  ListCommitments: { commitments: Commitment[]; next_cursor: string | null };
  EditCommitment: { commitment: Commitment };
  Ask: {
    answer: string | null;
    sources: Excerpt[];
    excerpts: Excerpt[];
    notes: string[];
    has_reader: boolean;
  };
  ListStatements: { excerpts: Excerpt[] };
  RejectStatement: object;
  GetPerson: {
    name: string;
    other_names: string[];
    talks: number;
    talks_in_last_30_days: number;
    last_talked_at: string | null;
    owed_to_them: Commitment[];
    owed_by_them: Commitment[];
    statements: Excerpt[];
    conversations: Excerpt[];
  };
  IgnorePerson: object;
  SetOtherName: object;
  GetWeekReview: {
    monday: string;
    decided: Excerpt[];
    changed: Excerpt[];
    done: Commitment[];
    overdue: Commitment[];
    open: Commitment[];
    minutes_by_person: { name: string; minutes: number }[];
    omitted: number;
  };
  FetchTranscript: {
    memory: Memory;
    lines: Line[];
    unclear: UnclearSpeech[];
    lines_with_audio: number[];
    moved: (LineRange & { memory_id: string })[];
    next_line_start: number | null;
    next_line_offset: number | null;
  };
  End: { finished: Memory[]; still_recognising: boolean };
  Pause: object;
  Resume: object;
  MarkLine: { line: Line; lines_remarked: number };
  Retitle: { memory: Memory };
  EditMemory: { memory: Memory };
  SplitMemory: { second: Memory };
  CorrectLine: { line: Line; previous_text: string };
  Undo: { step: string };
  CorrectWords: { changes: { before: string; after: string }[]; lines: number; memories: number };
  Forget: {
    memories: Memory[];
    lines: number;
    whole_memories: number;
    notes: number;
    queued_seconds: number;
    audio_seconds: number;
    warnings: string[];
    quoting_notes: { id: string; text: string }[];
    quoting_note_count: number;
    preview: string;
  };
  ListPeople: { people: Person[]; voices: UnnamedVoice[]; warnings: string[] };
  NameVoice: { name: string; lines_named: number };
  RenamePerson: object;
  RemovePerson: object;
  ListProfiles: { profiles: Profile[] };
  RemoveProfile: object;
  Enroll: { enrolments: number; speech_seconds: number; lines_remarked: number; advice: string[] };
  CheckVoice: { speaker: string | null; name: string | null; resembles: string[] };
}

interface StreamedReplies {
  Watch: WatchReply;
  Mute: object;
}

/** An element that had the focus, with what it takes to find its successor. */
interface FocusPlace {
  node: Element;
  /** The keys of the items around it, from the outermost inwards. */
  keys: string[];
  /** It is 0 outside a transcript. */
  line: number;
  /** Its position among the controls of the innermost item, and how many those were. */
  index: number;
  count: number;
}

interface Search {
  query: string;
  time_from: string;
  time_to: string;
  /** The memories whose further lines the user has opened. */
  opened: Set<string>;
  /** Whether the user pressed Ask. */
  isQuestion: boolean;
  answer: Answer | null;
}

interface Answer {
  reply: Replies["Ask"];
  /** How the lines that it shows were stored when it was given. */
  fingerprint: string;
}

/** How far the user had come in one entry of the browser's history. */
interface Place {
  scrollY: number;
  /** How many items of a long list were shown. It is 0 at first. */
  shownCount: number;
  /** The same for a view with several lists, by their titles. */
  shownByList: Map<string, number>;
  focused: FocusPlace | null;
  search: Search | null;
}

/** A view fills `root`, and works until `signal` aborts. `path` is what follows its name in the address. */
type View = (root: HTMLElement, path: string[], signal: AbortSignal, place: Place) => Promise<void>;

// TypeScript's own libraries lack the globals of an audio worklet.
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void;

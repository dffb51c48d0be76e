//! The operations as data, and how a seed chooses them.

use earmark_core::time::{DAY, HOUR, MINUTE, Millis, SECOND};
use fastrand::Rng;

const STEPS_PER_SEED: usize = 40;
/// A check lets every memory finish, so most steps must go without one.
const STEPS_PER_CHECK: usize = 10;
/// Operations that hold others are nested at most this deep.
const MAX_DEPTH: u32 = 3;
const YEAR: Millis = 365 * DAY;

#[derive(Debug, Clone)]
pub enum Operation {
    /// Speech at the microphone.
    Speak {
        utterances: u32,
    },
    /// A wearable hears speech, and then tries to send all that it holds.
    Bridge {
        device: usize,
        utterances: u32,
        link: Link,
    },
    /// With `replaces`, it brings new words for a file that was imported before.
    Import {
        format: Format,
        replaces: bool,
        is_abandoned: bool,
    },
    SaveNote,
    End,
    /// `choice` picks among the memories and notes that exist by then.
    Forget {
        choice: usize,
        only_one_line: bool,
    },
    ForgetLast {
        seconds: u32,
        is_previewed: bool,
    },
    /// `choice` picks among the spoken lines that exist by then.
    Correct {
        choice: usize,
        correction: Correction,
    },
    /// The backup is also restored into another home, and checked there.
    Backup,
    /// Time passes in silence.
    Wait(Millis),
    /// The wall clock is set forward or back, and stays so.
    SetClock(Millis),
    /// The daemon is killed after this much real time, and started again. A reboot also resets the uptime.
    Crash {
        delay_ms: u64,
        is_reboot: bool,
    },
    /// A pause with a length runs out by itself. One without is resumed.
    Paused {
        seconds: Option<u32>,
        during: Vec<Operation>,
    },
    /// No file can be written beyond `file_limit` bytes.
    DiskFull {
        file_limit: u64,
        during: Vec<Operation>,
    },
    /// The wall clock is far off, and is then put right.
    WrongClock {
        error: Millis,
        during: Vec<Operation>,
    },
    /// Each operation runs on a thread of its own.
    Together(Vec<Operation>),
    /// Lets all work finish, and compares what the daemon holds with the model.
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link {
    Up,
    /// Nothing is sent now, so it arrives late.
    Down,
    /// The connection breaks after this much of the audio.
    CutOff {
        percent: u32,
    },
    /// The bridge has lost its acknowledgements, and sends its latest streams again from the start.
    Resends,
}

/// What is done with one line, or with its memory.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Correction {
    Play,
    Refine,
    CorrectLine,
    CorrectWords,
    /// The line gets a speaker, who is then renamed and removed.
    NameSpeaker,
    MarkAsMedia,
    Split,
    /// The title quotes the line.
    Retitle,
    /// The line's word gets another spelling, which is learnt.
    LearnSpelling,
    /// The voices that keep coming back are named, and so are learnt from their lines.
    NameVoices,
    Undo,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Audio,
    Records,
}

/// Every kind of fault, as `Operation::fault` names it.
pub const FAULTS: [&str; 8] = [
    "crash",
    "full disk",
    "clock set forward",
    "clock set back",
    "bridge offline",
    "bridge cut off",
    "bridge resends",
    "import abandoned",
];

impl Operation {
    /// This operation, and all those inside it.
    pub fn flatten(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Paused { during, .. }
            | Self::DiskFull { during, .. }
            | Self::WrongClock { during, .. }
            | Self::Together(during) => &during[..],
            _ => &[],
        };
        [self].into_iter().chain(inner.iter().flat_map(Self::flatten)).collect()
    }

    pub fn fault(&self) -> Option<&'static str> {
        match self {
            Self::Crash { .. } => Some("crash"),
            Self::DiskFull { .. } => Some("full disk"),
            Self::SetClock(1..) | Self::WrongClock { error: 1.., .. } => Some("clock set forward"),
            Self::SetClock(_) | Self::WrongClock { .. } => Some("clock set back"),
            Self::Bridge { link: Link::Down, .. } => Some("bridge offline"),
            Self::Bridge { link: Link::CutOff { .. }, .. } => Some("bridge cut off"),
            Self::Bridge { link: Link::Resends, .. } => Some("bridge resends"),
            Self::Import { is_abandoned: true, .. } => Some("import abandoned"),
            _ => None,
        }
    }
}

pub fn generate(seed: u64) -> Vec<Operation> {
    let mut rng = Rng::with_seed(seed);
    let mut steps = Vec::new();
    for number in 1..=STEPS_PER_SEED {
        steps.push(step(&mut rng));
        if number % STEPS_PER_CHECK == 0 {
            steps.push(Operation::Check);
        }
    }
    steps
}

/// A step has at most one pause, one full disk and one wrong clock, since one's end would end the other too.
fn step(rng: &mut Rng) -> Operation {
    loop {
        let candidate = operation(rng, 0);
        let parts = candidate.flatten();
        let count = |is_wanted: fn(&Operation) -> bool| parts.iter().filter(|part| is_wanted(part)).count();
        if count(|part| matches!(part, Operation::Paused { .. })) <= 1
            && count(|part| matches!(part, Operation::DiskFull { .. })) <= 1
            && count(|part| matches!(part, Operation::WrongClock { .. })) <= 1
        {
            return candidate;
        }
    }
}

fn operation(rng: &mut Rng, depth: u32) -> Operation {
    use Operation::*;
    type Make<'a> = &'a dyn Fn(&mut Rng) -> Operation;

    let several = |rng: &mut Rng, least: usize| -> Vec<Operation> {
        (0..rng.usize(least..=3)).map(|_| operation(rng, depth + 1)).collect()
    };
    let nesting = if depth < MAX_DEPTH { 1 } else { 0 };
    // A long wait would end the pause or the wrong clock around it.
    let top_level = if depth == 0 { 1 } else { 0 };
    let weighted: &[(u32, Make)] = &[
        (16, &|rng| Speak { utterances: rng.u32(1..=2) }),
        (16, &|rng| {
            let cut_off = Link::CutOff { percent: rng.u32(10..100) };
            let link = pick(rng, [Link::Up, Link::Up, Link::Down, cut_off, Link::Resends]);
            Bridge { device: rng.usize(..2), utterances: rng.u32(1..=3), link }
        }),
        (10, &|rng| Import {
            format: pick(rng, [Format::Audio, Format::Records]),
            replaces: rng.bool(),
            is_abandoned: rng.u32(..3) == 0,
        }),
        (4, &|_| SaveNote),
        (4, &|_| End),
        (7, &|rng| Forget { choice: rng.usize(..1000), only_one_line: rng.bool() }),
        (3, &|rng| ForgetLast { seconds: pick(rng, [5, 30, 600]), is_previewed: rng.bool() }),
        (2, &|rng| {
            Together(Vec::from([(); 2].map(|()| Forget { choice: rng.usize(..1000), only_one_line: true })))
        }),
        (12, &|rng| {
            use Correction::*;
            let correction = pick(rng, [Play, Refine, CorrectLine, CorrectWords, NameSpeaker, MarkAsMedia]);
            Correct { choice: rng.usize(..1000), correction }
        }),
        // The model cannot tell which lines a forgetting means if they move at the same time.
        (4 * top_level, &|rng| {
            let split = Correct { choice: rng.usize(..1000), correction: Correction::Split };
            let crash = Crash { delay_ms: rng.u64(..20), is_reboot: false };
            Together(vec![split, pick(rng, [crash, Backup, Speak { utterances: 1 }])])
        }),
        // These copy a word that was read a moment ago, or move lines. The user would do neither while forgetting.
        (14 * top_level, &|rng| {
            use Correction::*;
            let correction = pick(rng, [Retitle, Retitle, LearnSpelling, NameVoices, Undo]);
            Correct { choice: rng.usize(..1000), correction }
        }),
        (2, &|_| Backup),
        (3, &|rng| Wait(pick(rng, [5 * SECOND, 40 * SECOND, 4 * MINUTE]))),
        (top_level, &|rng| Wait(pick(rng, [3 * HOUR, 2 * DAY, 40 * DAY]))),
        (4, &|rng| {
            SetClock(pick(rng, [-2 * HOUR, -5 * MINUTE, -10 * SECOND, 10 * SECOND, 5 * MINUTE, 2 * HOUR]))
        }),
        (9, &|rng| Crash { delay_ms: pick(rng, [0, 2, 5, 10, 20, 50]), is_reboot: rng.bool() }),
        (6 * nesting, &|rng| Paused {
            seconds: pick(rng, [None, Some(HOUR as u32 / 1000)]),
            during: several(rng, 1),
        }),
        (5 * nesting, &|rng| DiskFull {
            file_limit: pick(rng, [0, 64 << 10, 512 << 10]),
            during: several(rng, 1),
        }),
        (3 * nesting, &|rng| WrongClock { error: pick(rng, [-YEAR, YEAR]), during: several(rng, 0) }),
        (18 * nesting, &|rng| Together(several(rng, 2))),
    ];
    let mut remaining = rng.u32(..weighted.iter().map(|(weight, _)| weight).sum::<u32>());
    for (weight, make) in weighted {
        if remaining < *weight {
            return make(rng);
        }
        remaining -= weight;
    }
    unreachable!("the number is below the sum of the weights")
}

fn pick<T, const COUNT: usize>(rng: &mut Rng, choices: [T; COUNT]) -> T {
    rng.choice(choices).unwrap()
}

//! How the command line writes the names that the daemon marks in its errors.
//!
//! The daemon names arguments and tools as the proto does. A user who typed `--time-from` should read that, and
//! not `time_from`.

use std::collections::HashMap;
use std::ffi::OsString;

use clap::{Arg, ArgMatches};

/// Names that mean the same in every command's messages: the tools, and the fields of their replies.
const COMMON_NAMES: [(&str, &str); 10] = [
    ("get_context", "`earmark context`"),
    ("list_memory", "`earmark list`"),
    ("search_memory", "`earmark search`"),
    ("fetch_transcript", "`earmark transcript`"),
    ("save_note", "`earmark note`"),
    ("query_memory", "`earmark query`"),
    ("recall_context", "`earmark recall`"),
    ("next_cursor", "next cursor"),
    ("next_line_start", "the printed --line-start"),
    ("next_line_offset", "the printed --line-offset"),
];

/// An argument of a request that is filled by a flag of another shape.
struct IndirectName {
    /// The id that clap has for the flag.
    flag_id: &'static str,
    argument: &'static str,
    spelling: &'static str,
}

const INDIRECT_NAMES: [IndirectName; 7] = [
    IndirectName { flag_id: "lines", argument: "line_start", spelling: "the start of --lines" },
    IndirectName { flag_id: "lines", argument: "line_end", spelling: "the end of --lines" },
    IndirectName { flag_id: "lines", argument: "line_ranges", spelling: "--lines" },
    IndirectName { flag_id: "lines", argument: "line_ranges.first", spelling: "a start in --lines" },
    IndirectName { flag_id: "lines", argument: "line_ranges.last", spelling: "an end in --lines" },
    IndirectName { flag_id: "sweep", argument: "sweep={}", spelling: "--sweep" },
    IndirectName { flag_id: "ack", argument: "sweep.ack", spelling: "--ack" },
];

/// How one command's user writes each name that the daemon may use.
#[derive(Default)]
pub struct Names(HashMap<String, String>);

impl Names {
    /// `matches` is what `program` made of `typed`, which is the whole command line.
    pub fn new(program: &clap::Command, matches: &ArgMatches, typed: &[OsString]) -> Self {
        let mut command = program;
        let mut matches = matches;
        while let Some((name, inner_matches)) = matches.subcommand()
            && let Some(subcommand) = command.find_subcommand(name)
        {
            command = subcommand;
            matches = inner_matches;
        }

        let mut names = HashMap::from(COMMON_NAMES.map(|(name, spelling)| (name.into(), spelling.into())));
        for argument in command.get_arguments() {
            names.insert(argument.get_id().to_string(), as_typed(argument, typed));
            for indirect in INDIRECT_NAMES.iter().filter(|indirect| argument.get_id() == indirect.flag_id) {
                names.insert(indirect.argument.to_owned(), indirect.spelling.to_owned());
            }
        }
        Self(names)
    }

    /// A name that this command does not know stays as it is.
    pub fn spell(&self, name: &str) -> String {
        self.0.get(name).map_or(name, String::as_str).to_owned()
    }
}

/// A flag as the user wrote it, which may be by an alias. An argument without a flag has its name in `--help`.
fn as_typed(argument: &Arg, typed: &[OsString]) -> String {
    let Some(long) = argument.get_long() else {
        return match argument.get_value_names() {
            Some([name, ..]) => name.to_string(),
            _ => argument.get_id().as_str().to_uppercase(),
        };
    };
    for alias in argument.get_all_aliases().unwrap_or_default() {
        let flag = format!("--{alias}");
        if typed.iter().any(|word| word.to_string_lossy().split('=').next() == Some(&flag)) {
            return flag;
        }
    }
    format!("--{long}")
}

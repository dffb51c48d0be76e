//! The commands, as `-h` describes them. Descriptions, and the names shown for values, may change freely.

use crate::facts::Facts;
use crate::program::Program;

/// An entry of the help starts within this many columns. Text that is indented further continues it.
const MAX_ENTRY_INDENT: usize = 6;

pub fn describe(program: &Program) -> Facts {
    let mut facts = Facts::default();
    describe_command(program, &[], &mut facts);
    facts
}

fn describe_command(program: &Program, path: &[&str], facts: &mut Facts) {
    let command = [&["earmark"], path].concat().join(" ");
    let help = program.output(&[path, &["-h"]].concat());
    facts.add(&command, "exists");
    describe_usage(&command, &help, facts);

    let mut position = 0;
    for entry in entries(&help) {
        // Two spaces separate the syntax from its description.
        let syntax = entry.split("  ").next().unwrap();
        if syntax.starts_with('-') {
            describe_flag(program, path, syntax, &entry, facts);
        } else if syntax.starts_with(['<', '[']) {
            position += 1;
            let subject = format!("{command} (argument {position})");
            facts.add(&subject, "exists");
            if syntax.starts_with('<') {
                facts.add(&command, format!("requires argument {position}"));
            }
            if syntax.ends_with("...") {
                facts.add(&subject, "may be repeated");
            }
            describe_values(&subject, &entry, facts);
        } else if syntax != "help" && !syntax.contains(' ') && is_subcommand(program, path, syntax) {
            describe_command(program, &[path, &[syntax]].concat(), facts);
            for alias in listed(&entry, "aliases").into_iter().chain(listed(&entry, "alias")) {
                facts.add(&format!("{command} {syntax}"), format!("is also spelled {alias}"));
            }
        }
    }
}

fn is_subcommand(program: &Program, path: &[&str], word: &str) -> bool {
    program.command(&[&["help"], path, &[word]].concat()).output().unwrap().status.success()
}

/// The usage line shows what is optional in square brackets, and so the rest is required.
fn describe_usage(command: &str, help: &str, facts: &mut Facts) {
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    for word in usage.split_whitespace() {
        if word.starts_with("--") {
            facts.add(command, format!("requires {word}"));
        } else if word == "<COMMAND>" {
            facts.add(command, "requires a subcommand");
        } else if word.starts_with('<') && word.contains('|') {
            facts.add(command, "requires one of a group of arguments");
        }
    }
}

fn describe_flag(program: &Program, path: &[&str], syntax: &str, entry: &str, facts: &mut Facts) {
    let spellings: Vec<&str> = syntax.split([',', ' ']).filter(|word| word.starts_with('-')).collect();
    let flag = *spellings.last().unwrap();
    let subject = [&["earmark"], path, &[flag]].concat().join(" ");
    let aliases = [listed(entry, "aliases"), listed(entry, "alias")].concat();
    for spelling in spellings.iter().chain(&aliases).filter(|spelling| **spelling != flag) {
        facts.add(&subject, format!("is also spelled {spelling}"));
    }
    for variable in listed(entry, "env") {
        facts.add(&subject, format!("is read from {}", variable.split('=').next().unwrap()));
    }
    if syntax.contains('[') || !syntax.contains('<') {
        facts.add(&subject, "works without a value");
    }
    if syntax.contains('<') {
        facts.add(&subject, "takes a value");
        describe_values(&subject, entry, facts);
        // The help does not say which flags may be repeated. The last flag keeps the command from running.
        let twice = program.command(&[path, &[flag, "1", flag, "1", "-h"]].concat()).output().unwrap();
        if twice.status.success() {
            facts.add(&subject, "may be repeated");
        }
    }
}

fn describe_values(subject: &str, entry: &str, facts: &mut Facts) {
    for value in listed(entry, "possible values") {
        facts.add(subject, "requires one of its listed values");
        facts.add(subject, format!("accepts {value}"));
    }
}

/// The items of a hint such as `[possible values: a, b]`.
fn listed<'a>(entry: &'a str, label: &str) -> Vec<&'a str> {
    match entry.split_once(&format!("[{label}: ")) {
        Some((_, rest)) => rest.split(']').next().unwrap().split(", ").collect(),
        None => Vec::new(),
    }
}

/// The indented entries of the help, each on one line.
fn entries(help: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in help.lines().filter(|line| line.starts_with("  ")) {
        let text = line.trim_start();
        match entries.last_mut() {
            Some(entry) if line.len() - text.len() > MAX_ENTRY_INDENT => *entry += &format!("  {text}"),
            _ => entries.push(text.to_owned()),
        }
    }
    entries
}

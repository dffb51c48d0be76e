//! Keeps imports pointing one way: between crates, between a crate's folders, and between its files.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod imports;
mod rules;
mod samples;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use imports::Imports;

/// The crates that each crate may depend on. docs/architecture.md gives the reasons.
const CRATE_DEPENDENCIES: &[(&str, &[&str])] = &[
    ("core", &[]),
    ("api", &[]),
    ("store", &["core"]),
    ("formats", &["core"]),
    ("audio", &["core"]),
    ("models", &["core"]),
    ("devices", &["core", "audio"]),
    ("page", &["api"]),
    ("mcp", &["api"]),
    ("bridge", &["core", "api", "store", "audio"]),
    ("daemon", &["core", "api", "store", "formats", "audio", "page"]),
    (
        "earmark",
        &["core", "api", "store", "formats", "audio", "models", "devices", "mcp", "bridge", "daemon"],
    ),
];

/// Libraries that belong to one job, and the only crates that may use them.
const LIBRARY_USERS: &[(&str, &[&str])] = &[
    ("rusqlite", &["store"]),
    ("cpal", &["devices"]),
    ("ort", &["models"]),
    ("whisper-rs", &["models"]),
    ("axum", &["page", "daemon"]),
    ("tonic", &["api", "page", "mcp", "bridge", "daemon", "earmark"]),
    ("tokio", &["page", "mcp", "bridge", "daemon", "earmark"]),
];

/// The daemon's stages, lowest first. Those in one row do not import each other.
const DAEMON_LAYERS: &[&[&str]] = &[
    &["runtime"],
    &["library"],
    &["pipeline", "ingest"],
    &["import", "privacy"],
    &["query"],
    &["rpc"],
    &["wiring"],
    &["daemon.rs"],
    &["lib.rs"],
];
/// The same for the core.
const CORE_LAYERS: &[&[&str]] = &[
    &["error.rs", "limits.rs"],
    &["text"],
    &["argument.rs"],
    &["time"],
    &["model"],
    &["commitments"],
    &["speech", "digest"],
    &["examples.rs"],
    &["search"],
    &["render"],
    &["reading"],
    &["ports.rs", "lib.rs"],
];
const WIRE_LIBRARIES: &[&str] = &["earmark_api", "tonic", "axum"];

#[test]
fn crates_depend_only_on_what_they_may() {
    let mut faults = Vec::new();
    for (name, folder) in crates() {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        faults.extend(rules::wrong_dependencies(&name, &manifest, CRATE_DEPENDENCIES, LIBRARY_USERS));
    }
    assert_none(&faults);
}

#[test]
fn no_crate_has_a_large_circle_of_files_or_a_circle_of_folders() {
    let mut faults = Vec::new();
    for (name, folder) in crates() {
        let imports = imports_of(&folder);
        let circles = [rules::large_circles(&imports), rules::folder_circles(&imports)].concat();
        faults.extend(circles.iter().map(|circle| format!("{name}: {circle}")));
    }
    assert_none(&faults);
}

#[test]
fn the_daemons_stages_import_only_lower_ones() {
    assert_none(&rules::against_the_order(&imports_of(&crates()["daemon"]), DAEMON_LAYERS));
}

#[test]
fn the_cores_subjects_import_only_lower_ones() {
    assert_none(&rules::against_the_order(&imports_of(&crates()["core"]), CORE_LAYERS));
}

#[test]
fn only_the_daemons_rpc_folder_knows_wire_types() {
    let imports = imports_of(&crates()["daemon"]);
    assert!(imports.libraries.values().any(|used| used.contains("tonic")), "no use of tonic was seen");
    assert_none(&rules::libraries_outside(&imports, WIRE_LIBRARIES, "rpc"));
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// Each crate's folder, by its name.
fn crates() -> BTreeMap<String, PathBuf> {
    let mut crates = BTreeMap::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()).unwrap() {
        let entry = entry.unwrap();
        if entry.path().join("Cargo.toml").exists() {
            crates.insert(entry.file_name().into_string().unwrap(), entry.path());
        }
    }
    assert!(crates.len() > 1);
    crates
}

fn imports_of(crate_folder: &Path) -> Imports {
    let source_folder = crate_folder.join("src");
    let mut sources = BTreeMap::new();
    for entry in WalkDir::new(&source_folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(&source_folder).unwrap().to_str().unwrap().to_owned();
            sources.insert(name, fs::read_to_string(&path).unwrap());
        }
    }
    Imports::read(&sources)
}

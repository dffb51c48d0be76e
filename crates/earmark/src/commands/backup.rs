//! `earmark backup` and `earmark restore`.

use std::io::Write;

use anyhow::{Context, Result, bail};
use earmark_api::{BackupRequest, Client, GetStatusRequest};
use earmark_core::ports::Clock;
use earmark_core::text::counted;
use earmark_daemon::{Home, HomeHolder, RestoreOptions, Restored};
use indicatif::HumanBytes;
use serde_json::json;

use crate::cli::files::{Backup, Restore};
use crate::daemon::connection::{connect_or_start, lock_home};
use crate::output::Output;
use crate::settings::Settings;
use crate::system::home_archive::{HomeWriter, Unpacked};
use crate::system::whole_file::WholeFile;

pub async fn backup(home: &Home, options: Backup, output: &Output) -> Result<()> {
    let path = &options.file;
    let name = path.display().to_string();
    let cannot_write = || format!("cannot write {name}");
    let mut daemon = connect_or_start(home).await?;
    let folder = std::path::absolute(path)?.with_file_name("").canonicalize().with_context(cannot_write)?;
    if folder.starts_with(home.path().canonicalize()?) {
        bail!("{name} is inside the home, where `earmark forget` must leave nothing; choose another folder");
    }

    let mut file = WholeFile::create(path).with_context(cannot_write)?;
    let bytes = if options.all {
        let backlog = daemon.client.get_status(GetStatusRequest {}).await?.into_inner().backlog_seconds;
        if backlog > 0.0 {
            output
                .warn(&[format!("{backlog:.0} s of speech are not yet recognised, and so not in the file")]);
        }
        let mut archive = HomeWriter::new(&mut file).with_context(cannot_write)?;
        write_database(&mut daemon.client, archive.database(), &name).await?;
        archive.finish(home).with_context(cannot_write)?;
        None
    } else {
        Some(write_database(&mut daemon.client, &mut file, &name).await?)
    };
    file.finish().with_context(cannot_write)?;
    let bytes = bytes.unwrap_or_else(|| path.metadata().map_or(0, |metadata| metadata.len()));
    let message =
        format!("Wrote {name} ({}). It is not encrypted. `earmark restore` reads it.", HumanBytes(bytes));
    output.print(&json!({"file": name, "bytes": bytes}), [message])
}

/// Returns its size.
async fn write_database(client: &mut Client, file: &mut impl Write, name: &str) -> Result<u64> {
    let mut replies = client.backup(BackupRequest {}).await?.into_inner();
    let mut bytes = 0;
    while let Some(reply) = replies.message().await? {
        file.write_all(&reply.data).with_context(|| format!("cannot write {name}"))?;
        bytes += reply.data.len() as u64;
    }
    Ok(bytes)
}

pub async fn restore(home: &Home, options: Restore, output: &Output) -> Result<()> {
    let name = options.file.display().to_string();
    let now = Settings::load(home)?.clock().now();
    let lock = lock_home(home, HomeHolder::Command).await?;
    let Restore { file, replace, bring_back_forgotten } = options;
    let cannot_restore = || format!("cannot restore {name}");
    let unpacked = Unpacked::from(&file, home).with_context(cannot_restore)?;
    let database = unpacked.as_ref().map_or(file, Unpacked::database);
    let restored =
        earmark_daemon::restore(&lock, &database, RestoreOptions { replace, bring_back_forgotten })
            .with_context(cannot_restore)?;
    if let Some(unpacked) = unpacked {
        unpacked.move_into(home).with_context(cannot_restore)?;
        // A setting may name a file that this computer does not have.
        output.warn(&Vec::from_iter(Settings::load(home).err().map(|error| output.describe(&error))));
    }
    let Restored { lines_forgotten, notes_forgotten, paused_until, unreadable_history } = restored;
    output.warn(&Vec::from_iter(unreadable_history.map(|cause| {
        format!("pause again, and repeat what you have forgotten since the backup, because those could not be read: {cause}")
    })));

    let mut rows = vec![format!("Restored {name}. Create any tokens again.")];
    if lines_forgotten + notes_forgotten > 0 {
        rows.push(format!(
            "Forgot again {} and {} that you have forgotten since the backup.",
            counted(lines_forgotten, "line", "lines"),
            counted(notes_forgotten, "note", "notes")
        ));
    }
    let is_paused = paused_until.is_some_and(|until| until > now);
    if is_paused {
        rows.push("Earmark is paused. `earmark resume` ends that.".to_owned());
    }
    let reply = json!({"file": name, "lines_forgotten": lines_forgotten, "notes_forgotten": notes_forgotten, "paused": is_paused});
    output.print(&reply, rows)
}

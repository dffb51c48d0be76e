//! `earmark play` and `earmark refine`.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail};
use earmark_api::{MuteRequest, PlayAudioRequest, PlayAudioResponse, RefineRequest, RefineResponse};
use earmark_core::speech::audio::{SAMPLE_RATE, from_pcm16};
use earmark_core::text::counted;
use earmark_daemon::Home;
use serde_json::json;
use tokio::task::{JoinSet, block_in_place};
use tonic::Streaming;

use super::line_ranges::all_ranges;
use crate::cli::corrections::{Play, Refine};
use crate::daemon::connection::{connect, connect_or_start};
use crate::output::Output;
use crate::system::whole_file::WholeFile;
use crate::terminal::progress;

const BYTES_PER_SAMPLE: usize = 2;

pub async fn play(home: &Home, options: Play, output: &Output) -> Result<()> {
    let request = PlayAudioRequest { memory_id: options.memory_id, line_ranges: all_ranges(options.lines) };
    let mut daemon = connect_or_start(home).await?;
    let (pcm, warnings) = receive(daemon.client.play_audio(request).await?.into_inner()).await?;
    let may_be_listening = !daemon.is_own();
    // Playing can take hours, and the home must not stay locked for so long.
    drop(daemon);
    output.warn(&warnings);

    let seconds = pcm.len() as f64 / (BYTES_PER_SAMPLE * SAMPLE_RATE) as f64;
    let Some(path) = options.out else {
        let _muted = if may_be_listening && !options.keep_listening { Some(mute(home).await?) } else { None };
        let pieces = pcm.chunks(BYTES_PER_SAMPLE * SAMPLE_RATE).map(from_pcm16);
        if let Err(fault) = block_in_place(|| earmark_devices::play(pieces)) {
            bail!("{fault}; pass --out FILE.wav to write it to a file");
        }
        return output.print(&json!({"seconds": seconds}), [format!("Played {seconds:.1} s.")]);
    };
    let file = path.display().to_string();
    save_wav(&path, &pcm).with_context(|| format!("cannot write {file}"))?;
    output.print(
        &json!({"file": file, "seconds": seconds}),
        [format!("Wrote {file}, with {seconds:.1} s of audio.")],
    )
}

/// Keeps the daemon from storing what is played as new speech, until the result is dropped.
async fn mute(home: &Home) -> Result<JoinSet<()>> {
    let mut replies = connect(home).await?.mute(MuteRequest {}).await?.into_inner();
    replies.message().await?;
    // The daemon ends a call whose replies are not read.
    let mut reader = JoinSet::new();
    reader.spawn(async move { while let Ok(Some(_)) = replies.message().await {} });
    Ok(reader)
}

/// Returns the 16-bit samples, and the warnings.
async fn receive(mut replies: Streaming<PlayAudioResponse>) -> Result<(Vec<u8>, Vec<String>)> {
    let (mut pcm, mut warnings) = (Vec::new(), Vec::new());
    while let Some(reply) = replies.message().await? {
        pcm.extend(reply.audio);
        warnings.extend(reply.warnings);
    }
    Ok((pcm, warnings))
}

fn save_wav(path: &Path, pcm: &[u8]) -> Result<()> {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    // The header is completed last, which a pipe would not allow. So the file is made in memory.
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, format)?;
    for &sample in pcm.as_chunks::<BYTES_PER_SAMPLE>().0 {
        writer.write_sample(i16::from_le_bytes(sample))?;
    }
    writer.finalize()?;
    Ok(WholeFile::save(path, file.get_ref())?)
}

pub async fn refine(home: &Home, options: Refine, output: &Output) -> Result<()> {
    let request = RefineRequest { memory_id: options.memory_id.unwrap_or_default() };
    let mut daemon = connect_or_start(home).await?;
    let mut replies = daemon.client.refine(request).await?.into_inner();
    let bar = progress::bar(0, "hearing again {wide_bar} {pos}/{len} s of speech");
    while let Some(reply) = replies.message().await? {
        if reply.done {
            drop(bar);
            output.warn(&reply.warnings);
            return output.print(&reply, [outcome(&reply)]);
        }
        bar.set_length(reply.seconds_total as u64);
        bar.set_position(reply.seconds_done as u64);
    }
    bail!("the daemon stopped before the second pass was done; run the command again")
}

fn outcome(reply: &RefineResponse) -> String {
    if reply.lines_heard == 0 && reply.lines_added == 0 {
        return "The second pass has no more kept audio to hear. It skips what Parakeet has heard."
            .to_owned();
    }
    let lines = |count: u32| counted(count as usize, "line", "lines");
    let mut outcome =
        format!("Heard {} again, and changed {}.", lines(reply.lines_heard), reply.lines_changed);
    if reply.lines_added > 0 {
        outcome += &format!(" Added {} from speech that was not understood.", lines(reply.lines_added));
    }
    outcome
}

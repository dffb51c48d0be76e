//! The downloader, against a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use earmark_models::ModelFolder;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const READY: &str = "/ggerganov/whisper.cpp/resolve/main/ggml-medium-q8_0.bin";

/// A file on the hub: what it announces, and what it then sends.
#[derive(Clone)]
struct Hosted {
    path: String,
    announced: Vec<u8>,
    sent: Vec<u8>,
}

fn hosted(path: &str, content: impl Into<Vec<u8>>) -> Hosted {
    let content = content.into();
    Hosted { path: path.to_owned(), announced: content.clone(), sent: content }
}

struct Hub {
    folder: ModelFolder,
    requests: Arc<Mutex<Vec<String>>>,
    progress: Arc<Mutex<Vec<u64>>>,
    _scratch: TempDir,
}

impl Hub {
    /// Like the real hub, it redirects to the content and names the checksum in the redirect.
    fn serving(files: Vec<Hosted>) -> std::io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let hub = format!("http://{}/", listener.local_addr()?);
        let (requests, progress) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Vec::new())));
        let (seen, reported) = (Arc::clone(&requests), Arc::clone(&progress));
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&client)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let path = head[0].split(' ').nth(1).unwrap_or_default();
                seen.lock().push(path.to_owned());
                client.write_all(&response(path, &files)).ok();
            }
        });
        let scratch = TempDir::new()?;
        let report = Arc::new(move |_: &str, done, _| reported.lock().push(done));
        let folder =
            ModelFolder { path: scratch.path().join("models"), offline: false, hub, progress: report };
        Ok(Self { folder, requests, progress, _scratch: scratch })
    }

    /// The names in the model folder, locks aside.
    fn kept(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.folder.path).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(|name| !name.ends_with(".lock"))
            .collect()
    }
}

fn response(path: &str, files: &[Hosted]) -> Vec<u8> {
    let reply = |head: String, body: &[u8]| {
        [format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").as_bytes(), body].concat()
    };
    match files.iter().find(|file| path.ends_with(&file.path)) {
        None => reply("404 Not Found\r\nContent-Length: 0".to_owned(), &[]),
        Some(file) if path.starts_with("/content") => {
            reply(format!("200 OK\r\nContent-Length: {}", file.announced.len()), &file.sent)
        }
        Some(file) => {
            let sha256: String =
                Sha256::digest(&file.announced).iter().map(|byte| format!("{byte:02x}")).collect();
            reply(
                format!(
                    "302 Found\r\nLocation: /content{path}\r\nX-Linked-Etag: \"{sha256}\"\r\nContent-Length: 0"
                ),
                &[],
            )
        }
    }
}

#[test]
fn a_model_is_fetched_once_with_progress_over_what_a_killed_fetch_left() {
    let hub = Hub::serving(vec![hosted(READY, vec![7; 1_000_000])]).unwrap();
    std::fs::create_dir_all(hub.folder.path.join(".partial-ggml-medium-q8_0.bin/left")).unwrap();
    let path = hub.folder.whisper("medium").unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), vec![7; 1_000_000]);
    assert_eq!(hub.kept(), ["ggml-medium-q8_0.bin", "ggml-medium-q8_0.bin.sha256"]);
    assert!(hub.progress.lock().len() > 2 && hub.progress.lock().last() == Some(&1_000_000));

    hub.requests.lock().clear();
    assert_eq!((hub.folder.whisper("medium"), hub.requests.lock().len()), (Ok(path), 0));
}

#[test]
fn a_wrong_or_broken_off_download_leaves_nothing_and_says_what_to_do() {
    let small = hosted("ggml-small-q8_0.bin", "the hub vouches for this, but the manifest does not");
    for (size, file, cause) in [
        ("small", small, "not 49c8fb02b65e"),
        ("medium", Hosted { sent: b"weighty".into(), ..hosted(READY, "weights") }, "its SHA-256 is"),
        ("medium", Hosted { sent: b"wei".into(), ..hosted(READY, "weights") }, "disconnected"),
    ] {
        let hub = Hub::serving(vec![file]).unwrap();
        let message = hub.folder.whisper(size).unwrap_err().0;
        let remedy = format!("put it in {} as ggml-{size}-q8_0.bin", hub.folder.path.display());
        assert!(
            message.starts_with(&format!("whisper {size} is missing")) && message.ends_with(&remedy),
            "{message}"
        );
        assert!(message.contains(cause), "{message}");
        assert!(hub.kept().is_empty());
    }
}

#[test]
fn without_a_ready_file_whisper_is_converted_from_its_makers_weights() {
    let config = r#"{"vocab_size": 2, "max_source_positions": 3, "max_target_positions": 4, "d_model": 32, "num_mel_bins": 80,
        "encoder_attention_heads": 1, "encoder_layers": 1, "decoder_attention_heads": 1, "decoder_layers": 1}"#;
    let header = r#"{"model.encoder.layers.0.fc1.weight": {"dtype": "F32", "shape": [1, 32], "data_offsets": [0, 128]}}"#;
    let values = (0..32).flat_map(|n| (-127.0 + 8.0 * n as f32).to_le_bytes());
    let weights: Vec<u8> =
        (header.len() as u64).to_le_bytes().into_iter().chain(header.bytes()).chain(values).collect();
    let source = |file: &str| format!("/openai/whisper-medium/resolve/main/{file}");
    let hub = Hub::serving(vec![
        hosted(&source("config.json"), config),
        hosted(&source("vocab.json"), r#"{"Ġhi": 1, "a": 0}"#),
        hosted(&source("model.safetensors"), weights),
    ])
    .unwrap();

    let converted = std::fs::read(hub.folder.whisper("medium").unwrap()).unwrap();
    let steps: Vec<u8> = (0..32).map(|n: i32| (-127 + 8 * n) as u8).collect();
    let scale_of_one = [0x00, 0x3c];
    assert!(
        converted.starts_with(b"lmgg")
            && converted.windows(12).any(|bytes| bytes == b"\x01\0\0\0a\x03\0\0\0 hi")
    );
    assert!(converted.ends_with(&[&b"encoder.blocks.0.mlp.0.weight"[..], &scale_of_one, &steps].concat()));
    assert_eq!(hub.kept(), ["ggml-medium-q8_0.bin", "ggml-medium-q8_0.bin.sha256"]);
}

#[test]
fn offline_nothing_is_asked_for() {
    let mut hub = Hub::serving(vec![hosted(READY, "weights")]).unwrap();
    hub.folder.offline = true;
    assert!(hub.folder.whisper("medium").unwrap_err().0.contains("downloads are off (EARMARK_OFFLINE)"));
    assert!(hub.requests.lock().is_empty());
}

//! The downloader, against a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use earmark_models::ModelFolder;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const READY: &str = "/ggml-medium-q8_0.bin";

/// A file on the hub: what it announces, and what it then sends.
#[derive(Clone)]
struct Hosted {
    path: String,
    announced: Vec<u8>,
    sent: Vec<u8>,
    /// It drops each connection after this many bytes.
    bytes_at_once: usize,
    /// The status with which it sends a part of the file.
    status_of_part: &'static str,
}

fn hosted(path: &str, content: impl Into<Vec<u8>>) -> Hosted {
    let content = content.into();
    Hosted {
        path: path.to_owned(),
        announced: content.clone(),
        sent: content,
        bytes_at_once: usize::MAX,
        status_of_part: "206 Partial Content",
    }
}

struct Hub {
    folder: ModelFolder,
    requests: Arc<Mutex<Vec<String>>>,
    progress: Arc<Mutex<Vec<u64>>>,
    _scratch: TempDir,
}

impl Hub {
    /// Like the real hub, it redirects to the content and names the checksum in the redirect. Before that it
    /// redirects to another path of its own, as the hub does for a renamed repository.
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
                let range =
                    head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-'));
                seen.lock().push(format!("{path} {}", range.unwrap_or_default()));
                let first_byte = range.and_then(|start| start.parse().ok()).unwrap_or(0);
                client.write_all(&response(path, first_byte, &files)).ok();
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

fn response(path: &str, first_byte: usize, files: &[Hosted]) -> Vec<u8> {
    let reply = |head: String, body: &[u8]| {
        [format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").as_bytes(), body].concat()
    };
    match files.iter().find(|file| path.ends_with(&file.path)) {
        None => reply("404 Not Found\r\nContent-Length: 0".to_owned(), &[]),
        Some(file) if path.starts_with("/content") => {
            let size = file.announced.len();
            let status = match first_byte {
                0 => "200 OK".to_owned(),
                _ => format!(
                    "{}\r\nContent-Range: bytes {first_byte}-{}/{size}",
                    file.status_of_part,
                    size - 1
                ),
            };
            let rest = &file.sent[first_byte..];
            let length = size - first_byte;
            reply(
                format!("{status}\r\nContent-Length: {length}"),
                &rest[..rest.len().min(file.bytes_at_once)],
            )
        }
        Some(_) if !path.starts_with("/renamed") => {
            reply(format!("307 Temporary Redirect\r\nLocation: /renamed{path}\r\nContent-Length: 0"), &[])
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
fn a_wrong_download_leaves_nothing_and_says_what_to_do() {
    let small = hosted("ggml-small-q8_0.bin", "the hub vouches for this, but the manifest does not");
    for (size, file, cause) in [
        ("small", small, "not 49c8fb02b65e"),
        ("medium", Hosted { sent: b"weighty".into(), ..hosted(READY, "weights") }, "its SHA-256 is"),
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
fn a_dropped_download_goes_on_where_it_stopped_and_never_turns_to_the_larger_original() {
    let broken = Hub::serving(vec![Hosted { sent: b"wei".into(), ..hosted(READY, "weights") }]).unwrap();
    assert!(broken.folder.whisper("medium").unwrap_err().0.contains("disconnected"));
    assert!(
        broken
            .requests
            .lock()
            .iter()
            .all(|request| !request.contains("openai") && !request.contains("/main/"))
    );

    let mut shaky = Hub::serving(vec![Hosted { bytes_at_once: 2, ..hosted(READY, "weights") }]).unwrap();
    shaky.folder.path = broken.folder.path.clone();
    assert_eq!(std::fs::read(shaky.folder.whisper("medium").unwrap()).unwrap(), b"weights");
    let requests = shaky.requests.lock();
    let for_content = requests.iter().filter(|request| request.starts_with("/content"));
    assert_eq!(for_content.filter_map(|request| request.split(' ').nth(1)).collect::<Vec<_>>(), ["3", "5"]);
    assert_eq!(shaky.kept(), ["ggml-medium-q8_0.bin", "ggml-medium-q8_0.bin.sha256"]);
}

#[test]
fn a_part_that_comes_with_200_as_from_modelscope_is_added_to_what_is_here() {
    let file = Hosted { bytes_at_once: 3, status_of_part: "200 OK", ..hosted(READY, "weights") };
    let hub = Hub::serving(vec![file]).unwrap();
    assert_eq!(std::fs::read(hub.folder.whisper("medium").unwrap()).unwrap(), b"weights");
}

const CONFIG: &str = r#"{"vocab_size": 2, "max_source_positions": 3, "max_target_positions": 4, "d_model": 32,
    "num_mel_bins": 80, "encoder_attention_heads": 1, "encoder_layers": 1, "decoder_attention_heads": 1,
    "decoder_layers": 1}"#;
const VOCABULARY: &str = r#"{"Ġhi": 1, "a": 0}"#;

/// A safetensors file with one tensor in each of these encoder layers.
fn weights(layers: &[usize]) -> Vec<u8> {
    let mut header = serde_json::Map::new();
    let mut values = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let tensor = serde_json::json!({"dtype": "F32", "shape": [1, 32], "data_offsets": [index * 128, index * 128 + 128]});
        header.insert(format!("model.encoder.layers.{layer}.fc1.weight"), tensor);
        values.extend((0..32).flat_map(|n| (-127.0 + 8.0 * n as f32).to_le_bytes()));
    }
    let header = serde_json::Value::Object(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &values].concat()
}

fn original_files() -> Vec<Hosted> {
    vec![
        hosted("/config.json", CONFIG),
        hosted("/vocab.json", VOCABULARY),
        hosted("/model.safetensors", weights(&[0])),
    ]
}

#[test]
fn without_a_ready_file_whisper_is_converted_from_its_makers_weights() {
    let hub = Hub::serving(original_files()).unwrap();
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
fn the_small_files_of_the_original_are_checked_too() {
    let mut files = original_files();
    files[1].sent = VOCABULARY.replace("hi", "ho").into();
    let hub = Hub::serving(files).unwrap();
    assert!(hub.folder.whisper("large-v3").unwrap_err().0.contains("vocab.json: its SHA-256 is"));
    assert!(hub.requests.lock().iter().all(|request| !request.contains("ggml")));
}

#[test]
fn a_fine_tuned_folder_may_have_shards_and_only_a_tokenizer() {
    let hub = Hub::serving(Vec::new()).unwrap();
    let convert = |files: Vec<(&str, Vec<u8>)>| {
        let folder = TempDir::new().unwrap();
        for (name, content) in files.into_iter().chain([("config.json", CONFIG.into())]) {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        hub.folder.converted_whisper(folder.path()).map(|path| std::fs::read(path).unwrap())
    };
    let index = (
        "model.safetensors.index.json",
        br#"{"weight_map": {"x": "1.safetensors", "y": "2.safetensors"}}"#.to_vec(),
    );
    let tokenizer = ("tokenizer.json", format!(r#"{{"model": {{"vocab": {VOCABULARY}}}}}"#).into_bytes());
    let sharded = vec![index, tokenizer, ("1.safetensors", weights(&[0])), ("2.safetensors", weights(&[1]))];
    assert!(convert(sharded[..3].to_vec()).unwrap_err().0.ends_with("it has no 2.safetensors"));
    assert_eq!(
        convert(sharded).unwrap(),
        convert(vec![("vocab.json", VOCABULARY.into()), ("model.safetensors", weights(&[0, 1]))]).unwrap()
    );
}

#[test]
fn offline_nothing_is_asked_for() {
    let mut hub = Hub::serving(vec![hosted(READY, "weights")]).unwrap();
    hub.folder.offline = true;
    assert!(hub.folder.whisper("medium").unwrap_err().0.contains("downloads are off (EARMARK_OFFLINE)"));
    assert!(hub.requests.lock().is_empty());
}

//! The gRPC calls that tests in several files make.

use earmark_api::*;
use earmark_core::speech::audio::{from_pcm16, to_pcm16};
use serde_json::Value;
use tonic::Status;

use super::daemon::Earmark;
use super::inputs::{line_ranges, page_of};
use super::models::{speech, texts_in};

/// An odd size, so that a part may end inside a character or a UTF-16 code unit.
const UPLOAD_PART_BYTES: usize = 65_537;

impl Earmark {
    pub fn context(&self) -> GetContextResponse {
        self.call(async |client| client.get_context(GetContextRequest {}).await).unwrap()
    }

    pub fn list(&self, request: ListMemoryRequest) -> Result<ListMemoryResponse, Status> {
        self.call(async |client| client.list_memory(request).await)
    }

    /// The first page of memories, newest first.
    pub fn memories(&self) -> Vec<Memory> {
        self.list(ListMemoryRequest::default()).unwrap().memories
    }

    pub fn search(&self, request: SearchMemoryRequest) -> Result<SearchMemoryResponse, Status> {
        self.call(async |client| client.search_memory(request).await)
    }

    /// The ids that a search gives, best first.
    pub fn search_ids(&self, request: SearchMemoryRequest) -> Vec<String> {
        self.search(request).unwrap().hits.into_iter().map(|hit| hit.memory.unwrap().id).collect()
    }

    pub fn fetch(&self, request: FetchTranscriptRequest) -> Result<FetchTranscriptResponse, Status> {
        self.call(async |client| client.fetch_transcript(request).await)
    }

    pub fn memory(&self, id: &str) -> Memory {
        self.fetch(page_of(id)).unwrap().memory.unwrap()
    }

    /// The lines of a memory's first page, as `me: text`, `others: text` or `?: text`.
    pub fn rows(&self, id: &str) -> Vec<String> {
        let row = |line: &Line| format!("{}: {}", line.speaker.as_deref().unwrap_or("?"), line.text);
        self.fetch(page_of(id)).unwrap().lines.iter().map(row).collect()
    }

    /// The rows of each memory, oldest memory first.
    pub fn all_rows(&self) -> Vec<Vec<String>> {
        self.memories().iter().rev().map(|memory| self.rows(&memory.id)).collect()
    }

    pub fn end(&self) -> EndResponse {
        self.call(async |client| client.end(EndRequest {}).await).unwrap()
    }

    /// Enrols a voice from ample speech. An empty name means the user.
    pub fn enrol(&self, speaker: usize, name: &str) -> EnrollResponse {
        self.enrol_audio(&speech(speaker, "", 16_000), name, false).unwrap()
    }

    pub fn enrol_audio(&self, audio: &[f32], name: &str, replace: bool) -> Result<EnrollResponse, Status> {
        let request = EnrollRequest {
            audio: to_pcm16(audio),
            last: true,
            name: name.to_owned(),
            replace,
            only_if_alike: false,
        };
        self.call(async |client| client.enroll(tokio_stream::once(request)).await)
    }

    pub fn import_records(&self, records: impl IntoIterator<Item = Value>) {
        let file: String = records.into_iter().map(|record| format!("{record}\n")).collect();
        self.import_file(file.as_bytes(), false).unwrap();
    }

    pub fn import_file(&self, file: &[u8], replace: bool) -> Result<ImportRecordsResponse, Status> {
        self.import_with(file, ImportRecordsRequest { replace, ..Default::default() })
    }

    pub fn import_with(
        &self,
        file: &[u8],
        options: ImportRecordsRequest,
    ) -> Result<ImportRecordsResponse, Status> {
        let part = |data: &[u8], last| ImportRecordsRequest { data: data.to_vec(), last, ..options.clone() };
        let mut parts: Vec<_> = file.chunks(UPLOAD_PART_BYTES).map(|data| part(data, false)).collect();
        parts.push(part(&[], true));
        self.call(async |client| client.import_records(tokio_stream::iter(parts)).await)
    }

    pub fn export(&self) -> String {
        self.export_with(ExportRequest::default()).unwrap()
    }

    pub fn export_with(&self, request: ExportRequest) -> Result<String, Status> {
        let replies = self.replies(async |client| client.export(request).await)?;
        Ok(String::from_utf8(replies.into_iter().flat_map(|reply| reply.data).collect()).unwrap())
    }

    pub fn retitle(&self, id: &str, title: &str) -> Result<RetitleResponse, Status> {
        let request = RetitleRequest { memory_id: id.to_owned(), title: title.to_owned() };
        self.call(async |client| client.retitle(request).await)
    }

    pub fn forget(&self, request: ForgetRequest) -> Result<ForgetResponse, Status> {
        self.call(async |client| client.forget(request).await)
    }

    /// `fields` are those of the request, as JSON.
    pub fn edit(&self, fields: Value) -> Result<Memory, Status> {
        let request: EditMemoryRequest = serde_json::from_value(fields).unwrap();
        self.call(async |client| client.edit_memory(request).await).map(|reply| reply.memory.unwrap())
    }

    pub fn correct(&self, id: &str, line: u32, text: &str) -> Result<CorrectLineResponse, Status> {
        let request = CorrectLineRequest { memory_id: id.to_owned(), line, text: text.to_owned() };
        self.call(async |client| client.correct_line(request).await)
    }

    /// Returns the id of the new memory.
    pub fn split(&self, id: &str, line: u32) -> Result<String, Status> {
        let request = SplitMemoryRequest { memory_id: id.to_owned(), line };
        self.call(async |client| client.split_memory(request).await).map(|reply| reply.second.unwrap().id)
    }

    /// What can be heard in the kept audio of these ranges of lines.
    pub fn play(&self, id: &str, ranges: &[(u32, u32)]) -> Result<Vec<String>, Status> {
        let request = PlayAudioRequest { memory_id: id.to_owned(), line_ranges: line_ranges(ranges) };
        let replies = self.replies(async |client| client.play_audio(request).await)?;
        Ok(texts_in(&from_pcm16(&Vec::from_iter(replies.into_iter().flat_map(|reply| reply.audio)))))
    }

    pub fn lines(&self, id: &str) -> Vec<Line> {
        self.fetch(page_of(id)).unwrap().lines
    }

    pub fn query_memory(&self, request: QueryMemoryRequest) -> QueryMemoryResponse {
        self.call(async |client| client.query_memory(request).await).unwrap()
    }

    /// The words of the lines that are new since the last call, which it acknowledges.
    pub fn sweep_lines(&self) -> Vec<String> {
        let sweep =
            |ack| self.query_memory(QueryMemoryRequest { sweep: Some(Sweep { ack }), ..Default::default() });
        let news = sweep(String::new());
        sweep(news.next_cursor.unwrap());
        news.entries.into_iter().flat_map(|entry| entry.lines).map(|line| line.text).collect()
    }

    pub fn mark(&self, id: &str, line: u32, speaker: &str) {
        let request = MarkLineRequest {
            memory_id: id.to_owned(),
            line,
            speaker: speaker.to_owned(),
            ..Default::default()
        };
        self.call(async |client| client.mark_line(request).await).unwrap();
    }

    /// Marks a line, and learns its voice. An empty name means the user.
    pub fn teach(&self, id: &str, line: u32, name: &str) {
        let speaker = if name.is_empty() { "me" } else { "others" };
        let [memory_id, speaker, name] = [id, speaker, name].map(str::to_owned);
        let request = MarkLineRequest { memory_id, line, speaker, name, teach: true };
        self.call(async |client| client.mark_line(request).await).unwrap();
    }

    /// Corrects the words in all memories, and in new lines.
    pub fn profile_count(&self) -> usize {
        self.call(async |client| client.list_profiles(ListProfilesRequest {}).await).unwrap().profiles.len()
    }

    pub fn learn_spelling(&self, misheard: &str, right: &str) {
        let [misheard, right] = [misheard, right].map(str::to_owned);
        let request = CorrectWordsRequest { misheard, right, learn: true, ..Default::default() };
        self.call(async |client| client.correct_words(request).await).unwrap();
    }

    /// Sets what the endpoint replies from now on.
    pub fn answer_with(&self, reply: &Value) {
        *self.language_model.reply.lock() = Some(reply.to_string());
    }

    /// Has the endpoint read, and returns the last report.
    pub fn read(&self, request: ReadRequest) -> Result<ReadResponse, Status> {
        self.replies(async |client| client.read(request).await).map(|mut replies| replies.pop().unwrap())
    }

    pub fn commitments_in(&self, state: &str) -> Vec<Commitment> {
        let request = ListCommitmentsRequest { state: state.to_owned(), ..Default::default() };
        self.call(async |client| client.list_commitments(request).await).unwrap().commitments
    }

    pub fn undo(&self) -> Result<UndoResponse, Status> {
        self.call(async |client| client.undo(UndoRequest::default()).await)
    }

    pub fn backup(&self) -> Vec<u8> {
        let replies = self.replies(async |client| client.backup(BackupRequest {}).await).unwrap();
        replies.into_iter().flat_map(|reply| reply.data).collect()
    }
}

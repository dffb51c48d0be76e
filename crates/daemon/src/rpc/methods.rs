//! The methods of the `Earmark` service. Each converts its request, calls one stage, and converts the result.
//!
//! Where that takes more than a few lines, it is done in the file for that subject.

use earmark_api::earmark_server::Earmark;
use earmark_api::*;
use earmark_core::message;
use earmark_core::model::note::Fields;
use earmark_core::time::{Millis, SECOND, TimeReader, rfc3339};
use tonic::{Request, Response, Streaming};

use super::auth::Caller;
use super::calls::{Reply, ReplyStream, send_in_pieces};
use super::service::Service;
use super::{
    agent_tools, commitments, corrections, forgetting, kept_audio, people, reading, replies, tools,
    transfers, week, wire,
};
use crate::library::{backup, places, statements, tokens};
use crate::query::{context, notes, watch};
use crate::runtime::error::Error;

#[tonic::async_trait]
impl Earmark for Service {
    type ImportAudioStream = ReplyStream<ImportAudioResponse>;
    type PlayAudioStream = ReplyStream<PlayAudioResponse>;
    type MuteStream = ReplyStream<MuteResponse>;
    type RefineStream = ReplyStream<RefineResponse>;
    type WatchStream = ReplyStream<WatchResponse>;
    type ExportStream = ReplyStream<ExportResponse>;
    type GetDayStream = ReplyStream<GetDayResponse>;
    type GetWeekStream = ReplyStream<GetWeekResponse>;
    type ReadStream = ReplyStream<ReadResponse>;
    type BackupStream = ReplyStream<BackupResponse>;
    type ShareStream = ReplyStream<ShareResponse>;

    async fn get_context(&self, _: Request<GetContextRequest>) -> Reply<GetContextResponse> {
        self.answer(|stages| {
            let context =
                context::get_context(stages.library.store(), &stages.live, &stages.drafts, &stages.shutdown)?;
            Ok(replies::context(context, &stages.clock.zone()))
        })
        .await
    }

    async fn list_memory(&self, request: Request<ListMemoryRequest>) -> Reply<ListMemoryResponse> {
        self.answer(|stages| tools::list_memory(stages.library.store(), &*stages.clock, request.into_inner()))
            .await
    }

    async fn search_memory(&self, request: Request<SearchMemoryRequest>) -> Reply<SearchMemoryResponse> {
        self.answer(|stages| {
            tools::search_memory(
                stages.library.store(),
                &*stages.clock,
                &stages.retrieval,
                request.into_inner(),
            )
        })
        .await
    }

    async fn fetch_transcript(
        &self,
        request: Request<FetchTranscriptRequest>,
    ) -> Reply<FetchTranscriptResponse> {
        self.answer(|stages| {
            tools::fetch_transcript(stages.library.store(), &*stages.clock, request.into_inner())
        })
        .await
    }

    async fn save_note(&self, request: Request<SaveNoteRequest>) -> Reply<SaveNoteResponse> {
        let request = request.into_inner();
        let fields = Fields {
            text: request.text,
            kind: request.kind,
            importance: request.importance,
            happened_at: request.happened_at,
            with: Some(request.with),
            actor: Some(request.actor),
            about: Some(request.about),
            place: Some(request.place),
            things: None,
            scope: Some(request.scope),
            source: Some(request.source),
            role: Some(request.role),
            key: Some(request.key),
        };
        self.answer(|stages| {
            let saved = stages.notes.save(fields)?;
            let text = saved.text();
            Ok(SaveNoteResponse {
                text,
                id: saved.note.id,
                already_saved: saved.already_saved,
                warnings: saved.warnings,
            })
        })
        .await
    }

    async fn query_memory(&self, request: Request<QueryMemoryRequest>) -> Reply<QueryMemoryResponse> {
        self.answer(|stages| {
            agent_tools::query_memory(
                stages.library.store(),
                &*stages.clock,
                &stages.retrieval,
                request.into_inner(),
            )
        })
        .await
    }

    async fn recall_context(&self, request: Request<RecallContextRequest>) -> Reply<RecallContextResponse> {
        self.answer(|stages| {
            agent_tools::recall_context(
                stages.library.store(),
                &*stages.clock,
                &stages.retrieval,
                request.into_inner(),
            )
        })
        .await
    }

    async fn list_commitments(
        &self,
        request: Request<ListCommitmentsRequest>,
    ) -> Reply<ListCommitmentsResponse> {
        self.answer(|stages| commitments::list(stages, request.into_inner())).await
    }

    async fn list_later_memories(
        &self,
        request: Request<ListLaterMemoriesRequest>,
    ) -> Reply<ListLaterMemoriesResponse> {
        self.answer(move |stages| reading::later_memories(stages, &request.get_ref().memory_id)).await
    }

    async fn edit_commitment(
        &self,
        request: Request<EditCommitmentRequest>,
    ) -> Reply<EditCommitmentResponse> {
        self.answer(move |stages| commitments::edit(stages, request.get_ref())).await
    }

    async fn read(&self, request: Request<ReadRequest>) -> Reply<Self::ReadStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, move |stages, send| {
            reading::read(stages, request.get_ref(), send)
        })
    }

    async fn get_unread(&self, _: Request<GetUnreadRequest>) -> Reply<GetUnreadResponse> {
        self.answer(reading::get_unread).await
    }

    async fn save_reading(&self, request: Request<SaveReadingRequest>) -> Reply<SaveReadingResponse> {
        self.answer(move |stages| reading::save_reading(stages, request.get_ref())).await
    }

    async fn ask(&self, request: Request<AskRequest>) -> Reply<AskResponse> {
        // The endpoint may take minutes, so this counts among the long calls, and holds up no short one.
        let _permit = self.limits.admit_transfer()?;
        Ok(Response::new(self.run(move |stages| reading::ask(stages, request.get_ref())).await?))
    }

    async fn list_statements(
        &self,
        request: Request<ListStatementsRequest>,
    ) -> Reply<ListStatementsResponse> {
        self.answer(move |stages| reading::statements(stages, request.get_ref())).await
    }

    async fn reject_statement(
        &self,
        request: Request<RejectStatementRequest>,
    ) -> Reply<RejectStatementResponse> {
        self.answer(move |stages| {
            statements::reject(&stages.library, &request.get_ref().statement_id)
                .map(|()| RejectStatementResponse {})
        })
        .await
    }

    async fn get_person(&self, request: Request<GetPersonRequest>) -> Reply<GetPersonResponse> {
        self.answer(move |stages| people::get_person(stages, &request.get_ref().name)).await
    }

    async fn set_other_name(&self, request: Request<SetOtherNameRequest>) -> Reply<SetOtherNameResponse> {
        self.answer(move |stages| people::set_other_name(stages, request.get_ref())).await
    }

    async fn get_day(&self, request: Request<GetDayRequest>) -> Reply<Self::GetDayStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, move |stages, send| {
            let note =
                notes::day_note(&stages.library, &request.get_ref().date, &TimeReader::of(&*stages.clock))?;
            send_in_pieces(note.as_bytes(), |data| send(GetDayResponse { data }))
        })
    }

    async fn get_week(&self, request: Request<GetWeekRequest>) -> Reply<Self::GetWeekStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, move |stages, send| {
            let note =
                notes::week_note(&stages.library, &request.get_ref().date, &TimeReader::of(&*stages.clock))?;
            send_in_pieces(note.as_bytes(), |data| send(GetWeekResponse { data }))
        })
    }

    async fn get_week_review(&self, request: Request<GetWeekRequest>) -> Reply<GetWeekReviewResponse> {
        self.answer(move |stages| week::review(stages, &request.get_ref().date)).await
    }

    async fn set_place(&self, request: Request<SetPlaceRequest>) -> Reply<SetPlaceResponse> {
        self.answer(move |stages| {
            let place = places::set(&stages.library, &request.get_ref().place, stages.clock.now())?;
            Ok(SetPlaceResponse { place })
        })
        .await
    }

    async fn edit_memory(&self, request: Request<EditMemoryRequest>) -> Reply<EditMemoryResponse> {
        self.answer(|stages| corrections::edit_memory(stages, request.into_inner())).await
    }

    async fn get_status(&self, _: Request<GetStatusRequest>) -> Reply<GetStatusResponse> {
        // It does not wait for a turn, so that it answers even while other calls pile up.
        Ok(Response::new(replies::status(self.run(|stages| stages.status.report()).await?)))
    }

    async fn watch(&self, request: Request<WatchRequest>) -> Reply<Self::WatchStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_watcher()?, |stages, send| {
            watch::watch(stages.library.store(), &stages.live, &stages.drafts, &stages.shutdown, |update| {
                send(replies::watch(update, &stages.clock.zone()))
            })
        })
    }

    async fn open_page(&self, _: Request<OpenPageRequest>) -> Reply<OpenPageResponse> {
        let page = self.page.open().await?;
        let ticket = earmark_store::random_secret().map_err(Error::from)?;
        Ok(Response::new(OpenPageResponse { url: page.url(), one_time_url: page.one_time_url(ticket) }))
    }

    async fn close_page(&self, _: Request<ClosePageRequest>) -> Reply<ClosePageResponse> {
        self.page.close().await?;
        Ok(Response::new(ClosePageResponse {}))
    }

    async fn check_voice(&self, request: Request<CheckVoiceRequest>) -> Reply<CheckVoiceResponse> {
        self.answer(|stages| people::check_voice(stages, &request.into_inner())).await
    }

    async fn end(&self, _: Request<EndRequest>) -> Reply<EndResponse> {
        self.answer(|stages| {
            let ended = stages.ending.end()?;
            let finished = wire::memories(&ended.finished, &stages.clock.zone());
            Ok(EndResponse { finished, still_recognising: ended.still_recognising })
        })
        .await
    }

    async fn enroll(&self, request: Request<Streaming<EnrollRequest>>) -> Reply<EnrollResponse> {
        let stall_guard = self.limits.admit_transfer()?;
        Ok(Response::new(self.run(|stages| people::enroll(stages, request.into_inner(), stall_guard)).await?))
    }

    async fn list_profiles(&self, _: Request<ListProfilesRequest>) -> Reply<ListProfilesResponse> {
        self.answer(people::list_profiles).await
    }

    async fn remove_profile(&self, request: Request<RemoveProfileRequest>) -> Reply<RemoveProfileResponse> {
        self.answer(|stages| people::remove_profile(stages, &request.into_inner())).await
    }

    async fn list_people(&self, _: Request<ListPeopleRequest>) -> Reply<ListPeopleResponse> {
        self.answer(people::list_people).await
    }

    async fn name_voice(&self, request: Request<NameVoiceRequest>) -> Reply<NameVoiceResponse> {
        self.answer(|stages| people::name_voice(stages, &request.into_inner())).await
    }

    async fn rename_person(&self, request: Request<RenamePersonRequest>) -> Reply<RenamePersonResponse> {
        self.answer(|stages| people::rename_person(stages, &request.into_inner())).await
    }

    async fn remove_person(&self, request: Request<RemovePersonRequest>) -> Reply<RemovePersonResponse> {
        self.answer(|stages| people::remove_person(stages, &request.into_inner())).await
    }

    async fn ignore_person(&self, request: Request<IgnorePersonRequest>) -> Reply<IgnorePersonResponse> {
        self.answer(|stages| people::ignore_person(stages, &request.into_inner())).await
    }

    async fn mark_line(&self, request: Request<MarkLineRequest>) -> Reply<MarkLineResponse> {
        self.answer(|stages| corrections::mark_line(stages, request.into_inner())).await
    }

    async fn retitle(&self, request: Request<RetitleRequest>) -> Reply<RetitleResponse> {
        self.answer(|stages| corrections::retitle(stages, &request.into_inner())).await
    }

    async fn correct_line(&self, request: Request<CorrectLineRequest>) -> Reply<CorrectLineResponse> {
        self.answer(|stages| corrections::correct_line(stages, &request.into_inner())).await
    }

    async fn correct_words(&self, request: Request<CorrectWordsRequest>) -> Reply<CorrectWordsResponse> {
        self.answer(|stages| corrections::correct_words(stages, request.into_inner())).await
    }

    async fn list_spellings(&self, _: Request<ListSpellingsRequest>) -> Reply<ListSpellingsResponse> {
        self.answer(corrections::list_spellings).await
    }

    async fn remove_spelling(
        &self,
        request: Request<RemoveSpellingRequest>,
    ) -> Reply<RemoveSpellingResponse> {
        self.answer(|stages| corrections::remove_spelling(stages, &request.into_inner())).await
    }

    async fn split_memory(&self, request: Request<SplitMemoryRequest>) -> Reply<SplitMemoryResponse> {
        self.answer(|stages| corrections::split_memory(stages, &request.into_inner())).await
    }

    async fn undo(&self, request: Request<UndoRequest>) -> Reply<UndoResponse> {
        self.answer(|stages| corrections::undo(stages, &request.into_inner())).await
    }

    async fn play_audio(&self, request: Request<PlayAudioRequest>) -> Reply<Self::PlayAudioStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, |stages, send| {
            kept_audio::play(stages, &request.into_inner(), send)
        })
    }

    async fn mute(&self, request: Request<MuteRequest>) -> Reply<Self::MuteStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, kept_audio::mute)
    }

    async fn refine(&self, request: Request<RefineRequest>) -> Reply<Self::RefineStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, |stages, send| {
            kept_audio::refine(stages, &request.into_inner(), send)
        })
    }

    async fn import_audio(
        &self,
        request: Request<Streaming<ImportAudioRequest>>,
    ) -> Reply<Self::ImportAudioStream> {
        let stall_guard = self.limits.admit_transfer()?;
        self.answer_with_stream(Caller::of(&request), stall_guard.clone(), |stages, send| {
            transfers::import_audio(stages, request.into_inner(), stall_guard, send)
        })
    }

    async fn import_records(
        &self,
        request: Request<Streaming<ImportRecordsRequest>>,
    ) -> Reply<ImportRecordsResponse> {
        let stall_guard = self.limits.admit_transfer()?;
        let importing =
            self.run(|stages| transfers::import_records(stages, request.into_inner(), stall_guard));
        Ok(Response::new(importing.await?))
    }

    async fn export(&self, request: Request<ExportRequest>) -> Reply<Self::ExportStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, |stages, send| {
            transfers::export(stages, request.into_inner(), send)
        })
    }

    async fn share(&self, request: Request<ShareRequest>) -> Reply<Self::ShareStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, |stages, send| {
            transfers::share(stages, request.into_inner(), send)
        })
    }

    async fn pause(&self, request: Request<PauseRequest>) -> Reply<PauseResponse> {
        let seconds = request.into_inner().seconds;
        if seconds == Some(0) {
            return Err(Error::invalid(message!("[seconds] is 0; give 1 or more, or leave it out")).into());
        }
        // The pause takes hold here, before the call needs a thread, a lock or the disk.
        let until = self.stages.pause_control.pause(seconds.map(|seconds| Millis::from(seconds) * SECOND));
        let saving = self.run(|stages| {
            let warning = stages.pause_control.make_durable();
            stages.pause_control.wait_for_last_words();
            Ok(warning)
        });
        Ok(Response::new(PauseResponse {
            warnings: Vec::from_iter(saving.await?),
            until: until.map(|until| rfc3339(until, &self.stages.clock.zone())),
        }))
    }

    async fn resume(&self, _: Request<ResumeRequest>) -> Reply<ResumeResponse> {
        let was_paused = self.stages.pause_control.resume();
        let warning = self.run(|stages| Ok(stages.pause_control.make_durable())).await?;
        Ok(Response::new(ResumeResponse { was_paused, warnings: Vec::from_iter(warning) }))
    }

    async fn forget(&self, request: Request<ForgetRequest>) -> Reply<ForgetResponse> {
        self.answer(|stages| forgetting::forget(stages, request.into_inner())).await
    }

    async fn backup(&self, request: Request<BackupRequest>) -> Reply<Self::BackupStream> {
        self.answer_with_stream(Caller::of(&request), self.limits.admit_transfer()?, |stages, send| {
            let copy = backup::copy(stages.library.store(), &stages.home)?;
            send_in_pieces(copy, |data| send(BackupResponse { data }))
        })
    }

    async fn create_token(&self, request: Request<CreateTokenRequest>) -> Reply<CreateTokenResponse> {
        let CreateTokenRequest { name, role } = request.into_inner();
        self.answer(move |stages| {
            Ok(CreateTokenResponse {
                secret: tokens::create(&stages.library, &name, &role, stages.clock.now())?,
            })
        })
        .await
    }

    async fn list_tokens(&self, _: Request<ListTokensRequest>) -> Reply<ListTokensResponse> {
        self.answer(|stages| {
            let tokens = stages.library.read(|store| store.tokens())?.into_iter().map(|token| Token {
                name: token.name,
                role: token.role.name().to_owned(),
                created_at: rfc3339(token.created, &stages.clock.zone()),
            });
            Ok(ListTokensResponse { tokens: tokens.collect() })
        })
        .await
    }

    async fn revoke_token(&self, request: Request<RevokeTokenRequest>) -> Reply<RevokeTokenResponse> {
        self.answer(move |stages| {
            tokens::revoke(&stages.library, &request.get_ref().name)?;
            Ok(RevokeTokenResponse {})
        })
        .await
    }
}

//! The summary endpoint's client, against a stand-in on loopback.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use earmark_core::ports::LanguageModel;
use earmark_core::reading::Prompt;
use earmark_models::Endpoint;

const COMPLETION: &str = r#"{"choices": [{"message": {"content": "done"}}]}"#;
/// In a reply's place: the server takes the request and says nothing.
const STALL: (&str, &str) = ("", "");

/// What a call gives when the server has these statuses and bodies in store, and the requests that it got.
fn exchange(replies: &[(&str, &str)]) -> (Result<String, String>, Vec<String>) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", server.local_addr().unwrap());
    let timeout = Duration::from_millis(if replies == [STALL] { 200 } else { 30_000 });
    let endpoint = Endpoint::new(&address, "small".to_owned(), Some("key".to_owned()), timeout).unwrap();
    let answer = move |&(status, body): &(&str, &str)| {
        let mut client = BufReader::new(server.accept().unwrap().0);
        let head: Vec<String> =
            (&mut client).lines().map(Result::unwrap).take_while(|row| !row.is_empty()).collect();
        let length =
            head.iter().find_map(|row| row.strip_prefix("content-length: ")).unwrap().parse().unwrap();
        let request = head.join("\n") + &std::io::read_to_string((&mut client).take(length)).unwrap();
        if (status, body) != STALL {
            let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}", body.len());
            write!(client.get_mut(), "{head}\r\n\r\n{body}").unwrap();
        }
        client.read_to_end(&mut Vec::new()).ok();
        request
    };
    std::thread::scope(|scope| {
        let requests = scope.spawn(|| replies.iter().map(answer).collect());
        let prompt =
            Prompt { instructions: "Sum up.", text: "private words".to_owned(), schema: Default::default() };
        (endpoint.reply(&prompt).map_err(|failure| failure.to_string()), requests.join().unwrap())
    })
}

#[test]
fn a_server_that_takes_no_schema_is_asked_again_without_one() {
    let (reply, requests) = exchange(&[("400 Bad Request", ""), ("200 OK", COMPLETION)]);
    assert_eq!(reply.unwrap(), "done");
    assert!(requests[0].starts_with("POST /v1/chat/completions") && requests[0].contains("Bearer key"));
    assert_eq!(
        requests.iter().map(|request| request.contains("json_schema")).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn each_fault_is_named_without_the_servers_own_words() {
    for (reply, cause) in [
        (("401 Unauthorized", ""), "check summary_key"),
        (("500 Oops", "could not parse: private words"), "HTTP status 500"),
        (("307 Elsewhere\r\nlocation: /other", ""), "HTTP status 307"),
        (("200 OK", "<html>private words"), "not a chat completion"),
        (STALL, "timeout"),
    ] {
        let fault = exchange(&[reply]).0.unwrap_err();
        assert!(fault.contains(cause) && !fault.contains("private"), "{fault}");
    }
}

#[test]
fn a_model_that_refuses_max_tokens_and_the_temperature_is_asked_without_them() {
    let limit = r#"{"error": {"message": "Use 'max_completion_tokens' instead.", "param": "max_tokens"}}"#;
    let temperature = r#"{"error": {"message": "Only the default is supported.", "param": "temperature"}}"#;
    let (reply, requests) =
        exchange(&[("400 Bad Request", limit), ("400 Bad Request", temperature), ("200 OK", COMPLETION)]);
    assert_eq!(reply.unwrap(), "done");
    let has = |field| requests[2].contains(field);
    assert!(has("max_completion_tokens") && has("json_schema") && !has("max_tokens") && !has("temperature"));
}

#[test]
fn a_model_that_ran_out_of_tokens_while_reasoning_gets_more_of_them_once() {
    for message in [
        r#"{"content": ""}"#,
        r#"{"content": null, "reasoning_content": "Hm"}"#,
        r#"{"content": "{\"ti", "reasoning": "Hm"}"#,
        r#"{"content": "<think>Hm"}"#,
    ] {
        let cut_off = format!(r#"{{"choices": [{{"finish_reason": "length", "message": {message}}}]}}"#);
        let (reply, requests) = exchange(&[("200 OK", &cut_off), ("200 OK", COMPLETION)]);
        assert_eq!(reply.unwrap(), "done");
        assert!(requests[0].contains(":1638") && requests[1].contains(":8192"));
        let fault = exchange(&[("200 OK", &cut_off), ("200 OK", &cut_off)]).0.unwrap_err();
        assert!(fault.contains("reasoned until the limit"), "{fault}");
    }
}

#[test]
fn a_completion_without_a_whole_answer_is_a_fault() {
    for (finish_reason, message, cause) in [
        ("length", r#"{"content": "{\"title\": \"private"}"#, "cut off"),
        ("content_filter", r#"{"content": "private"}"#, "content filter"),
        ("stop", r#"{"content": null, "refusal": "private"}"#, "refused"),
        ("stop", r#"{"content": "", "reasoning_content": "private"}"#, "only reasoning"),
    ] {
        let body =
            format!(r#"{{"choices": [{{"finish_reason": "{finish_reason}", "message": {message}}}]}}"#);
        let fault = exchange(&[("200 OK", &body)]).0.unwrap_err();
        assert!(fault.contains(cause) && !fault.contains("private"), "{fault}");
    }
}

#[test]
fn a_local_model_is_asked_not_to_reason_unless_its_server_refuses_that() {
    let (reply, requests) =
        exchange(&[("400 Bad Request", "invalid reasoning value"), ("200 OK", COMPLETION)]);
    assert_eq!(reply.unwrap(), "done");
    assert!(
        requests[0].contains(r#""reasoning_effort":"none""#)
            && requests[0].contains(r#""enable_thinking":false"#)
    );
    assert!(!requests[1].contains("reasoning_effort") && requests[1].contains("json_schema"));
}

#[test]
fn a_reply_that_filled_the_context_is_not_taken_for_reasoning() {
    let full = r#"{"choices": [{"finish_reason": "length", "message": {"content": ""}}], "usage": {"completion_tokens": 7}}"#;
    for reply in
        [("200 OK", full), ("400 Bad Request", r#"{"error": {"type": "exceed_context_size_error"}}"#)]
    {
        assert!(exchange(&[reply]).0.unwrap_err().contains("summary_context_tokens"));
    }
}

//! iCalendar files as Outlook and Google write them.

use earmark_formats::calendar::events;
use jiff::Timestamp;
use jiff::tz::TimeZone;

fn file(components: &[&str]) -> String {
    let events = components.iter().map(|rows| format!("BEGIN:VEVENT\n{rows}\nEND:VEVENT\n"));
    format!("BEGIN:VCALENDAR\nVERSION:2.0\n{}END:VCALENDAR\n", String::from_iter(events))
        .replace('\n', "\r\n")
}

/// Each occurrence until April 2026, in UTC, for a user in Shanghai.
fn listed(file: &str) -> Result<Vec<String>, &'static str> {
    let until = "2026-04-01T00:00Z".parse::<Timestamp>().unwrap().as_millisecond();
    let time = |time| Timestamp::from_millisecond(time).unwrap().strftime("%m-%d %H:%M");
    let mut found = events(file.as_bytes(), &TimeZone::get("Asia/Shanghai").unwrap(), until)?;
    found.sort_by_key(|event| event.period.start);
    Ok(found
        .iter()
        .map(|each| format!("{} to {} {}", time(each.period.start), time(each.period.end), each.title))
        .collect())
}

#[test]
fn a_series_follows_its_zone_and_its_moved_and_cancelled_occurrences() {
    let zone = "TZID=Eastern Standard Time";
    let series = format!(
        "UID:a\nSEQUENCE:0\nSUMMARY:Standup\nDTSTART;{zone}:20260302T090000\nDTEND;{zone}:20260302T093000\n\
         RRULE:FREQ=WEEKLY\nEXDATE;{zone}:20260316T090000"
    );
    let moved = format!(
        "UID:a\nSEQUENCE:3\nSUMMARY:Late standup\nRECURRENCE-ID;{zone}:20260323T090000\n\
         DTSTART;{zone}:20260324T100000\nDURATION:PT1H"
    );
    let cancelled = "UID:a\nSTATUS:CANCELLED\nRECURRENCE-ID:20260330T130000Z\nDTSTART:20260330T130000Z";
    assert_eq!(
        listed(&file(&[&series, &moved, cancelled])).unwrap(),
        [
            "03-02 14:00 to 03-02 14:30 Standup",
            "03-09 13:00 to 03-09 13:30 Standup",
            "03-24 14:00 to 03-24 15:00 Late standup"
        ]
    );
}

#[test]
fn a_whole_day_and_a_time_without_a_zone_are_the_users_however_the_file_is_saved() {
    let clean = file(&[
        "UID:a\nSUMMARY:休假\\, at last\nDTSTART;VALUE=DATE:20260305\nDTEND;VALUE=DATE:20260306",
        "UID:b\nSUMMARY:Den\n tist\nDTSTART:20260306T100000\nDTEND:20260306T110000",
    ]);
    for saved in [
        format!("\u{feff}{clean}"),
        clean.replace("\r\n", "\n"),
        clean.replace("VEVENT", "VEVENT "),
        clean.trim_end().to_owned(),
        clean,
    ] {
        let expected = ["03-04 16:00 to 03-05 16:00 休假, at last", "03-06 02:00 to 03-06 03:00 Dentist"];
        assert_eq!(listed(&saved).unwrap(), expected);
    }
}

#[test]
fn a_page_or_half_a_file_is_refused() {
    assert_eq!(listed("<html>Sign in</html>"), Err("it is not an iCalendar file"));
    assert!(listed(&file(&["UID:a\nDTSTART:20260306T100000"]).replace("END:VCALENDAR", "")).is_err());
}

//! Chinese phrases of time, in Simplified script.

use std::sync::LazyLock;

use jiff::civil::Weekday;

use super::meaning::{AFTERNOON, EVENING, Hours, MIDDAY, MORNING, Meaning, NIGHT, Unit, WHOLE_DAY, Week};
use super::numbers::{CHINESE_NUMBER, chinese_number};
use super::phrases::{Groups, Rule};

const PART_OF_DAY: &str = "(?<part>早上|早晨|一早|上午|中午|下午|傍晚|晚上|夜里)?";
const WHICH: &str = "(?<which>上上|下下|上|下|这|本)个?";
const WEEK: &str = "(?:周|星期|礼拜)";

pub(super) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let number = CHINESE_NUMBER;
    vec![
        Rule::new("刚才|刚刚|方才", |_| Some(Meaning::JustNow)),
        Rule::new("(?<phrase>刚)[说聊谈讲定]", |_| Some(Meaning::JustNow)),
        Rule::new(&format!("(?<day>大前|大后|前|昨|今|明|后)天{PART_OF_DAY}"), |groups| {
            Some(Meaning::Day(day_offset(groups), hours(groups)))
        }),
        Rule::new("(?<day>昨|今|明)(?<part>早|晚)", |groups| {
            Some(Meaning::Day(day_offset(groups), hours(groups)))
        }),
        Rule::new("(?<part>上午|中午|下午|晚上)|下班前", |groups| {
            Some(Meaning::Day(0, hours(groups)))
        }),
        Rule::new(
            &format!("(?<count>[每一两三])?(?:{WHICH})?{WEEK}(?<weekday>[一二三四五六日天]){PART_OF_DAY}"),
            weekday,
        ),
        Rule::new(&format!("(?:{WHICH})?周末"), |groups| Some(Meaning::Weekend(week(groups)))),
        // In 等一下周总, 一下 means "briefly", and 周 is a name.
        Rule::new(&format!("(?<briefly>一)?{WHICH}{WEEK}"), |groups| {
            if groups.get("briefly").is_empty() {
                Some(Meaning::Offset(Unit::Week, offset(groups)))
            } else {
                None
            }
        }),
        Rule::new(&format!("{WHICH}月(?:(?<day>{number})[号日])?"), |groups| {
            Some(match chinese_number(groups.get("day")) {
                Some(day) => Meaning::DayInMonth { months: offset(groups), day },
                None => Meaning::Offset(Unit::Month, offset(groups)),
            })
        }),
        Rule::new("月底", |_| Some(Meaning::Offset(Unit::Month, 0))),
        Rule::new("年底", |_| Some(Meaning::Offset(Unit::Year, 0))),
        Rule::new("(?<day>前|去|今|明)年", |groups| {
            Some(Meaning::Offset(Unit::Year, day_offset(groups)))
        }),
        Rule::new("前几天|前两天|这几天|这两天|最近几天", |_| Some(Meaning::RecentDays(7))),
        Rule::new(
            &format!("(?<count>{number})个?(?<unit>分钟|小时|天|{WEEK}|月)[之以]?(?<side>前|后|内)"),
            distance,
        ),
        Rule::new(
            &format!(
                "(?:(?<year>[0-9]{{4}}) ?年 ?)?(?:(?<month>{number}) ?月 ?)?(?<day>{number}) ?[号日](?<thing>[线楼门房床桌位口机])?"
            ),
            date,
        ),
        Rule::new(&format!("(?:(?<year>[0-9]{{4}}) ?年 ?)?(?<month>{number}) ?月[份底]?"), |groups| {
            Some(Meaning::Month {
                year: groups.get("year").parse().ok(),
                month: chinese_number(groups.get("month"))?,
            })
        }),
    ]
});

fn hours(groups: &Groups) -> Hours {
    match groups.get("part") {
        "" => WHOLE_DAY,
        "中午" => MIDDAY,
        "下午" => AFTERNOON,
        "傍晚" => EVENING,
        "晚" | "晚上" | "夜里" => NIGHT,
        _ => MORNING,
    }
}

/// Days and years are counted with the same characters.
fn day_offset(groups: &Groups) -> i64 {
    match groups.get("day") {
        "大前" => -3,
        "前" => -2,
        "昨" | "去" => -1,
        "明" => 1,
        "后" => 2,
        "大后" => 3,
        _ => 0,
    }
}

fn offset(groups: &Groups) -> i64 {
    match groups.get("which") {
        "上上" => -2,
        "上" => -1,
        "下" => 1,
        "下下" => 2,
        _ => 0,
    }
}

fn week(groups: &Groups) -> Week {
    if groups.get("which").is_empty() { Week::Nearest } else { Week::Calendar(offset(groups)) }
}

fn weekday(groups: &Groups) -> Option<Meaning> {
    // 每周一 is "every Monday", and 一周三次 is "three times a week".
    if !groups.get("count").is_empty() {
        return None;
    }
    let number = chinese_number(groups.get("weekday")).unwrap_or(7);
    Some(Meaning::Weekday(Weekday::from_monday_one_offset(number).ok()?, week(groups), hours(groups)))
}

fn distance(groups: &Groups) -> Option<Meaning> {
    let count = i64::from(chinese_number(groups.get("count"))?);
    let unit = match groups.get("unit") {
        "分钟" => Unit::Minute,
        "小时" => Unit::Hour,
        "天" => Unit::Day,
        "月" => Unit::Month,
        _ => Unit::Week,
    };
    Some(match (groups.get("side"), unit) {
        ("前", Unit::Week | Unit::Month) => Meaning::Offset(unit, -count),
        ("前", _) => Meaning::In(unit, -count),
        _ => Meaning::In(unit, count),
    })
}

fn date(groups: &Groups) -> Option<Meaning> {
    // 二号线 is "line 2".
    if !groups.get("thing").is_empty() {
        return None;
    }
    Some(Meaning::Date {
        year: groups.get("year").parse().ok(),
        month: chinese_number(groups.get("month")),
        day: chinese_number(groups.get("day"))?,
    })
}

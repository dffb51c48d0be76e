//! How promises, requests and replies are worded in English.

use std::sync::LazyLock;

use super::wording::Wording;
use crate::text::pattern;

/// Words that may stand between "I'll" and its verb.
const FILLERS: &str = "(?:,? (?:just|definitely|certainly|also|then|personally|quickly|gladly|happily|actually|still|\
    totally|absolutely|please|possibly|maybe|kindly|go and|go ahead and|uh|um|er|erm|like|you know))*,?";
/// Verbs that name a task.
const TASKS: &str = "(?:add|arrange|ask|bake|book|bring|buy|call|cancel|chase|check|clean|collect|come|confirm|contact|\
    cook|cover|deal with|deliver|do|draft|drive|drop|e-?mail|feed|fetch|file|fill|find|finish|fix|follow up|forward|get|\
    give|grab|handle|have (?:it|that|them|the|a look|a word)|help|introduce|invite|lend|let (?:\\w+ ){1,2}know|look (?:after|at|into)|\
    mail|make|message|order|organi[sz]e|pay|phone|pick|ping|post|prepare|print|put|read|register|remind|renew|reply|\
    reserve|return|review|ring|run|schedule|send|set|share|ship|sign|sort|speak to|submit|take|talk to|tell|text|transfer|\
    update|upload|walk|wash|watch|water|write)\\b";
/// After "I'll", these are no task: a manner of speaking, a feeling, a forecast, an order at a counter, or a step in
/// the talk itself.
const NO_TASKS: &str = "admit|agree|allow|assume|begin|believe|bet|confess|cry|die|dream|end up|enjoy|feel|forget|freeze|\
    grant|guess|hate|have to|hold|kill|like|live|lose|love|manage|miss|need|never|not|pass\\b(?: on th|[.,]|$)|regret|\
    repeat|say|scream|skip|sleep|start (?:with|by|off|again)|stick (?:with|to)|stop (?:there|here|talking)|survive|swear|\
    think|turn \\w+ty|wait|want|wonder|always|be\\b|get (?:fired|lost|sick|fat|tired|bored|old|used to|over|by|there|to that|\
    in trouble|paid|killed|wet|cold|told)|give (?:you|him|her|them) (?:that|credit|an example)|go (?:mad|crazy|first|with|for|on|now|through)|\
    have (?:a|an|the|some|one|two|another|what)\\b|keep (?:that|it|this) (?:in mind|short|brief)|know|\
    leave (?:you|it there|it at that|that to|it to)|let you (?:go|get)|see\\b|share my screen|take (?:(?:it|them|these|those)\\b(?:[.,!]|$| as)|that as|\
    your word|the \\w+ one|th\\w+ one)|talk (?:to you (?:later|soon)|about)|catch you|tell you (?:what|this|something|one thing|why|how|,)|\
    come (?:back )?to that|move on|explain|show you (?:how|what|the)|do my best|try\\b|remember|find out soon|make it (?:quick|short|brief)";
/// These begin like [`NO_TASKS`], but are tasks.
const TASKS_AFTER_ALL: &str = "be (?:there|sure to|in touch|back (?:by|with|at)|home by|round|over)|see to|\
    have (?:a (?:look|word|chat|go|read|draft)|(?:the|a|an) [^,.]{1,40} (?:ready|done|finished|fixed|sent|over|back|to you|for you|on your|by))";
const OPENING: &str = "^(?:(?:oh|ah|um|uh|er|erm|well|hmm|right|so|and|mm)\\W+)*";

pub(super) static WORDING: LazyLock<Wording> = LazyLock::new(|| Wording {
    promise: pattern(&format!(
        r"\b(?:i'll|i will|i shall|i (?:do )?promise(?: you)? to|i promise,? i won't){FILLERS} (?:(?<task>{TASKS_AFTER_ALL})|[a-z])"
    )),
    plan: pattern(&format!(
        r"\b(?:(?:i'm|i am|we're|we are){FILLERS} (?:going to|gonna)|we'll|we will|i can|let me|i'd be (?:happy|glad) to|i'm happy to){FILLERS} {TASKS}|\bi'm (?:book|bring|call|cook|do|driv|dropp|fix|pay|pick|ring|send|tak)ing\b"
    )),
    dated_task: pattern(&format!(
        r"\b(?:i(?: (?:really|still|also))? (?:need to|have to|must|gotta)|i've got to|i have got to){FILLERS} {TASKS}|\b(?:you|he|she|they)(?:'ll| will) (?:have|get|hear)\b.*\b(?:by|from me|in your inbox)\b"
    )),
    reminder: pattern(&format!(
        r"\b(?:remind me to|note to self\W+|(?:don't|do not) let me forget to|i must(?:n't| not)? (?:remember|forget) to) ?[a-z]|\bi (?:told|promised) \w+(?: \w+)? (?:that )?i(?:'d| would){FILLERS} {TASKS}"
    )),
    to_oneself: pattern(
        r"\b(?:remind me|note to self|let me forget|need to|have to|got to|gotta|must|told|promised)\b",
    ),
    task: pattern(
        r"\b(?:for you|to you|with you|(?:send|e-?mail|bring|lend|text|drive|call|ring|pay|give|get|drop|pick|let|help|introduce|make|show) you|(?:send|forward|bring|drop) (?:it|that|them|those)|take (?:that|care of)|handle|sort (?:it|that)|do th(?:at|e \w+))\b",
    ),
    figure_of_speech: pattern(&format!(
        r"^(?:i'll|i will|i shall|i can|let me|we'll|we will|(?:i'm|i am|we're|we are){FILLERS} (?:going to|gonna)){FILLERS} (?:{NO_TASKS})"
    )),
    doubt: pattern(
        r"\b(?:if|unless|in case|provided|as long as|depend(?:s|ing)|assuming|otherwise|or else|maybe|perhaps|probably|possibly|might|hopefully|i (?:hope|guess|suppose|doubt|wonder|wish|bet)|i (?:don't )?think (?:that )?(?:i|we)|not (?:\w+ )?sure|(?:don't|do not) know|no promises|can't promise|some ?day|one (?:day|of these days)|some ?time|at some point|eventually|sometimes|usually|often|normally|every (?:time|day|morning|night|year|week)|(?:just )?(?:kidding|joking))\b",
    ),
    politeness: pattern(
        r"\b(?:if (?:you(?:'d)? (?:like|want|prefer|don't mind)|that(?:'s| is) (?:ok|okay|all ?right|fine)|(?:that|it) (?:helps|works|suits))|(?:ask|check|see|find out|know)(?: \w+){0,3} if|some ?time (?:today|tomorrow|this|next|on|before))\b",
    ),
    report: pattern(
        r#"\b(?:(?:he|she|they|i|we|you|\w+) (?:said|says|goes|wrote|texted|thought|swore|kept saying|keeps saying)|(?:was|were|'s) like|told \w+|tells \w+|used to)\b|["“]"#,
    ),
    question: pattern(r"\?$"),
    request: pattern(&format!(
        r"(?:\b(?:(?:can|could|would|will) (?:you|someone|somebody|anyone|one of you)|(?:are you|would you be) (?:able|ok|okay|free) to|(?:do you think|any chance|wondering if|wonder if) you (?:could|can)|i(?:'d)? (?:need|want|like) you to|(?:don't|do not) forget to|remember to|make sure (?:you|to)|promise (?:me )?you'll|(?:would|do) you mind|who(?: can| will|'s going to| wants to))|(?:^|, |^(?:so|and|oh) )please){FILLERS} [a-z]"
    )),
    request_for_now: pattern(&format!(
        r"\b(?:you|please|someone|anyone)(?: mind)?{FILLERS} (?:hear|see|believe|imagine|tell me|repeat|say|explain|speak (?:up|louder|more|english|\w+ly)|pass|hand me|like|love|want|prefer|rather|care|recommend|suggest|describe|spell|guess|remember (?:when|the|that|what|how)|remind me (?:what|who|where|how|when|of)|smell|feel|swim|ever|be (?:there|at|paying|staying|around|home|quiet)|have|need|agree|excuse|hold|wait|sit|come in|show me|give me (?:a (?:sec|second|minute|moment|hand)|an example|some)|do me a favou?r[?.]|help me[?.]|open|close|shut|turn|move over|scroll|zoom|my|really|show (?:it|them)|share your screen|go (?:back|on|ahead)|if|read (?:that|it) (?:out|back))"
    )),
    acceptance: pattern(&format!(
        r"{OPENING}(?:sure|yes|yeah|yep|yup|ok|okay|all ?right|of course|no (?:problem|worries|bother)|not (?:at all|a problem)|will do|can do|absolutely|certainly|definitely|fine|deal|done|on it|you got it|got it|happy to|gladly|go on then|i (?:will|can|won't forget|promise)|i won't[.,!]|don't worry|you bet)(?:\b|$)"
    )),
    undertaking: pattern(
        r"\b(?:leave (?:it|that|this|them|the \w+) (?:with|to) me|consider it done|i'm on it|(?:you can )?count on me|you have my word|(?:that|this) one's (?:on me|mine)|put me down for)\b",
    ),
    refusal: pattern(
        r"\b(?:can't|cannot|couldn't|won't be|not (?:this|today|tonight|tomorrow|really|going|now|a chance)|no way|no chance|sorry|afraid|but (?:i|not|only)|already|i did|yourself|here (?:it is|you (?:are|go)|are|is)|let me (?:see|think|check)|i'll (?:try|see|think)|we'll see|ask \w+ instead|yeah,? (?:right|no)|i'd rather)\b",
    ),
    withdrawal: pattern(&format!(
        r"{OPENING}(?:(?:actually|wait|hang on|sorry)\W+(?:no\b|i can't|i won't|forget|never mind|scratch)|no\W+(?:wait|actually|hang on|sorry)|scratch that|forget (?:that|it)|never mind|just kidding|no need|don't bother|no\W+(?:don't|no need|it's (?:ok|okay|fine)))"
    )),
});

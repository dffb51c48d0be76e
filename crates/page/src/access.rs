//! Who may use the page: whoever has its token, or a ticket that can be exchanged for the token once.
//!
//! A ticket is for the command line that opens the browser, which other users of the computer can see.
//!
//! The token lasts for one run of the daemon, and a browser keeps no other secret. So a program that takes the
//! port after that run finds nothing of use.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use subtle::ConstantTimeEq;

/// Five minutes are enough for a browser to start.
const TICKET_LIFETIME_MS: i64 = 5 * 60_000;

/// Both are random, and new in each run.
pub struct Secrets {
    pub token: String,
    /// The daemon shows this to whoever has the token. A browser never sends it, so an open tab can tell the daemon
    /// from a program that has taken its port.
    pub proof: String,
}

pub(crate) struct Access {
    pub secrets: Secrets,
    is_revoked: AtomicBool,
    tickets: Mutex<Vec<Ticket>>,
    /// Reads the time, in epoch milliseconds.
    now: Box<dyn Fn() -> i64 + Send + Sync>,
}

struct Ticket {
    secret: String,
    expires_at_ms: i64,
}

impl Access {
    pub fn new(secrets: Secrets, now: impl Fn() -> i64 + Send + Sync + 'static) -> Self {
        Self { secrets, is_revoked: AtomicBool::new(false), tickets: Mutex::default(), now: Box::new(now) }
    }

    pub fn revoke(&self) {
        self.is_revoked.store(true, Ordering::SeqCst);
    }

    pub fn is_revoked(&self) -> bool {
        self.is_revoked.load(Ordering::SeqCst)
    }

    pub fn token(&self) -> &str {
        &self.secrets.token
    }

    /// `authorization` is the value of a request's header of that name.
    pub fn accepts(&self, authorization: &[u8]) -> bool {
        !self.is_revoked()
            && authorization.strip_prefix(b"Bearer ").is_some_and(|given| is_same_secret(given, self.token()))
    }

    pub fn add_ticket(&self, secret: String) {
        let now = (self.now)();
        let mut tickets = self.tickets.lock();
        tickets.retain(|ticket| now < ticket.expires_at_ms);
        tickets.push(Ticket { secret, expires_at_ms: now + TICKET_LIFETIME_MS });
    }

    /// Returns the token, if `secret` is that of a ticket which is neither used nor expired.
    pub fn redeem_ticket(&self, secret: &str) -> Option<&str> {
        let mut tickets = self.tickets.lock();
        let index = tickets.iter().position(|ticket| is_same_secret(secret.as_bytes(), &ticket.secret))?;
        let ticket = tickets.remove(index);
        if (self.now)() < ticket.expires_at_ms { Some(self.token()) } else { None }
    }
}

/// Compares in constant time, so that the time taken does not show how much of a guess was right.
fn is_same_secret(given: &[u8], secret: &str) -> bool {
    given.ct_eq(secret.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::AtomicI64;

    use super::*;

    const TOKEN: &str = "5bdcc146bf60754e";

    fn secrets() -> Secrets {
        Secrets { token: TOKEN.to_owned(), proof: "08957".to_owned() }
    }

    #[test]
    fn a_ticket_gives_the_token_once_and_only_until_it_expires() {
        let time = Arc::new(AtomicI64::new(0));
        let clock = Arc::clone(&time);
        let access = Access::new(secrets(), move || clock.load(Ordering::Relaxed));
        access.add_ticket("first".to_owned());
        access.add_ticket("second".to_owned());
        assert_eq!(access.redeem_ticket("firs"), None);
        assert_eq!(access.redeem_ticket("first"), Some(TOKEN));
        assert_eq!(access.redeem_ticket("first"), None);
        time.store(TICKET_LIFETIME_MS, Ordering::Relaxed);
        assert_eq!(access.redeem_ticket("second"), None);
    }

    #[test]
    fn only_the_whole_token_as_a_bearer_is_accepted_and_only_until_it_is_revoked() {
        let access = Access::new(secrets(), || 0);
        let bearer = format!("Bearer {TOKEN}");
        assert!(access.accepts(bearer.as_bytes()));
        for wrong in [TOKEN, &bearer[..bearer.len() - 1], "Bearer ", "Bearer 08957"] {
            assert!(!access.accepts(wrong.as_bytes()));
        }
        access.revoke();
        assert!(!access.accepts(bearer.as_bytes()));
    }
}

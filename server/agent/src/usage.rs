//! What requests have used, added up and put into words.

use emendo_locale::tr;
use emendo_protocol::Totals;
use emendo_store::{RequestRow, Store};

use crate::Result;

/// What a session has used.
#[derive(Default)]
pub(crate) struct Account {
    pub totals: Totals,
    /// The last request that says how full the conversation is, which a task's does not.
    pub latest: Option<RequestRow>,
    /// The number of the last stored request that is counted.
    counted: i64,
}

impl Account {
    pub fn of(store: &Store, session: &str) -> Result<Self> {
        let mut account = Self::default();
        account.catch_up(store, session, |_| {})?;
        Ok(account)
    }

    /// Counts the requests that have been stored since, and shows each to `visit`.
    pub fn catch_up(&mut self, store: &Store, session: &str, mut visit: impl FnMut(&RequestRow)) -> Result<()> {
        let mut latest = 0;
        Ok(store.each_request_after(session, self.counted, |number, request| {
            visit(&request);
            if request.context_window > 0 {
                latest = number.max(latest);
            }
            self.counted = number.max(self.counted);
            self.count(request, number == latest);
        })?)
    }

    /// `is_later` says that it comes after [`Self::latest`].
    pub fn count(&mut self, request: RequestRow, is_later: bool) {
        add(&mut self.totals, &request);
        if is_later && request.context_window > 0 {
            self.latest = Some(request);
        }
    }

    pub fn status(&self) -> Option<String> {
        self.latest.as_ref().map(|latest| status(&self.totals, latest))
    }
}

pub(crate) fn add(totals: &mut Totals, request: &RequestRow) {
    let so_far = if totals.requests == 0 { Some(0.0) } else { totals.cost };
    totals.cost = so_far.zip(request.cost).map(|(so_far, cost)| so_far + cost);
    totals.requests += 1;
    totals.input_tokens += u64::from(request.input_tokens);
    totals.cached_tokens += u64::from(request.cached_tokens);
    totals.output_tokens += u64::from(request.output_tokens);
    totals.reasoning_tokens += u64::from(request.reasoning_tokens);
    totals.latency_ms += u64::from(request.latency_ms);
}

/// "12.3k tokens · $0.04 · 9% full"
pub(crate) fn status(session: &Totals, latest: &RequestRow) -> String {
    let tokens = tokens(session.input_tokens + session.output_tokens);
    // A local model costs nothing, and a narrow bar has better uses for the room.
    let cost = match session.cost {
        Some(0.0) => String::new(),
        cost => cost.map_or_else(|| tr!("cost unknown", "费用未知"), dollars) + " · ",
    };
    let full = (u64::from(latest.context_tokens) * 100).div_ceil(latest.context_window.max(1).into());
    tr!("{tokens} tokens · {cost}{full}% full", "{tokens} token · {cost}窗口已用 {full}%")
}

pub(crate) fn tokens(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        1000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

pub(crate) fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.01 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}

#[cfg(test)]
mod tests {
    use emendo_store::TurnRow;

    use super::*;

    /// The request for a title belongs to the first turn, and can come after later turns' requests.
    #[test]
    fn each_request_counts_once_and_the_last_stored_says_how_full_the_window_is() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).unwrap();
        let session = store.add_session(home.path()).unwrap();
        for id in ["first", "second"] {
            let turn = TurnRow { id: id.into(), kind: "chat".into(), mode: "ask".into(), text: id.into() };
            store.add_turn(&session, &turn).unwrap();
        }
        let add = |turn: &str, context_tokens, context_window| {
            let request = RequestRow { turn: turn.into(), context_tokens, context_window, ..RequestRow::default() };
            store.add_request(&request).unwrap();
        };
        let read = |account: &Account| (account.totals.requests, account.latest.as_ref().unwrap().context_tokens);
        add("second", 10, 100);
        add("first", 20, 100);
        let mut account = Account::of(&store, &session).unwrap();
        assert_eq!(read(&account), (2, 20));
        add("second", 30, 100);
        add("first", 0, 0);
        account.catch_up(&store, &session, |_| {}).unwrap();
        assert_eq!(read(&account), (4, 30));
    }
}

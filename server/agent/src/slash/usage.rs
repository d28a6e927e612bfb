//! `/usage`: what a session's requests have used.

use std::collections::{HashMap, HashSet, VecDeque};

use emendo_locale::{Phrase, tr};
use emendo_store::RequestRow;

use super::{Call, Effects, show};
use crate::session::is_chat;
use crate::session::text::{escaped, line, table};
use crate::usage::{Account, dollars, tokens};

const TURNS_SHOWN: usize = 15;
const REQUESTS_SHOWN: usize = 15;
const COLUMNS: [Phrase; 7] = [
    Phrase("Input", "输入"),
    Phrase("Cached", "缓存"),
    Phrase("Output", "输出"),
    Phrase("Reasoning", "推理"),
    Phrase("Latency", "耗时"),
    Phrase("Cost", "费用"),
    Phrase("Window", "窗口"),
];

/// Only what is shown is held, however long the session.
#[derive(Default)]
struct Sheet {
    session: Account,
    earlier: Account,
    earlier_turns: HashSet<String>,
    /// The latest, in the order of their first requests.
    turns: VecDeque<(String, Vec<RequestRow>)>,
    /// The latest, each with its number.
    requests: VecDeque<(u32, RequestRow)>,
}

impl Sheet {
    fn count(&mut self, request: RequestRow) {
        self.session.count(request.clone(), true);
        self.requests.push_back((self.session.totals.requests, request.clone()));
        self.requests.drain(..self.requests.len().saturating_sub(REQUESTS_SHOWN));
        // The request for a title belongs to the first turn, but can come after later ones.
        if self.earlier_turns.contains(&request.turn) {
            self.earlier.count(request, false);
        } else if let Some((_, requests)) = self.turns.iter_mut().rfind(|(turn, _)| *turn == request.turn) {
            requests.push(request);
        } else {
            self.turns.push_back((request.turn.clone(), vec![request]));
        }
        for (turn, requests) in self.turns.drain(..self.turns.len().saturating_sub(TURNS_SHOWN)) {
            self.earlier_turns.insert(turn);
            requests.into_iter().for_each(|request| self.earlier.count(request, true));
        }
    }
}

pub(super) fn usage(call: &Call) -> Effects {
    let store = &call.agent.store;
    let session =
        call.session.as_ref().map(|_| call.current()).transpose()?.map(|session| session.id).unwrap_or_default();
    let mut sheet = Sheet::default();
    store.each_request(&session, |request| sheet.count(request))?;
    if sheet.requests.is_empty() {
        return Ok(vec![show(tr!("This session has made no request yet.", "此会话还没有发出过请求。"))]);
    }
    let (mut labels, mut messages) = (HashMap::new(), 0);
    for turn in store.turns(&session)? {
        messages += usize::from(is_chat(&turn.kind));
        if !sheet.earlier_turns.contains(&turn.id) {
            let number = if is_chat(&turn.kind) { format!("{messages}. ") } else { String::new() };
            labels.insert(turn.id, number + &escaped(&line(&turn.text, 24)));
        }
    }

    let summed = |label: String, account: Account| row([label, account.totals.requests.to_string()], account);
    let earlier = (!sheet.earlier_turns.is_empty()).then(|| summed(tr!("Earlier turns", "更早的轮次"), sheet.earlier));
    let latest = sheet.turns.into_iter().map(|(turn, requests)| {
        summed(labels.remove(&turn).unwrap_or_else(|| tr!("(rewound)", "（已回退）")), account(requests))
    });
    let by_turn = earlier.into_iter().chain(latest).chain([summed(tr!("**Session**", "**整个会话**"), sheet.session)]);
    let by_request = sheet
        .requests
        .into_iter()
        .map(|(number, one)| row([number.to_string(), escaped(&one.model)], account(vec![one])));
    let tables = [
        table(&head([Phrase("Turn", "轮次"), Phrase("Requests", "请求数")]), by_turn),
        table(&head([Phrase("Request", "请求"), Phrase("Model", "模型")]), by_request),
        tr!(
            "Input includes cached tokens, and output includes reasoning.",
            "输入包含缓存的 token，输出包含推理的 token。"
        ),
    ];
    Ok(vec![show(tables.join("\n\n"))])
}

fn head(first: [Phrase; 2]) -> Vec<String> {
    first.iter().chain(&COLUMNS).map(Phrase::to_string).collect()
}

fn account(requests: Vec<RequestRow>) -> Account {
    let mut account = Account::default();
    requests.into_iter().for_each(|request| account.count(request, true));
    account
}

/// The window is as the last of the requests left it.
fn row(first: [String; 2], Account { totals: sum, latest, .. }: Account) -> Vec<String> {
    let counts = [sum.input_tokens, sum.cached_tokens, sum.output_tokens, sum.reasoning_tokens].map(tokens);
    let window = latest.map(|last| [last.context_tokens, last.context_window].map(|count| tokens(count.into())));
    let rest = [
        format!("{:.1} s", sum.latency_ms as f64 / 1e3),
        sum.cost.map_or_else(|| tr!("unknown", "未知"), dollars),
        window.map(|window| window.join(" / ")).unwrap_or_default(),
    ];
    first.into_iter().chain(counts).chain(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_request_counts_with_its_turn_whether_or_not_that_is_still_shown() {
        let mut sheet = Sheet::default();
        for turn in (1..=TURNS_SHOWN + 2).chain([1, 3]) {
            sheet.count(RequestRow { turn: turn.to_string(), ..RequestRow::default() });
        }
        let (first, requests) = &sheet.turns[0];
        assert_eq!((sheet.turns.len(), first.as_str(), requests.len()), (TURNS_SHOWN, "3", 2));
        assert_eq!((sheet.earlier.totals.requests, sheet.session.totals.requests), (3, 19));
        assert!(sheet.requests.iter().map(|(number, _)| *number).eq(5..=19));
    }
}

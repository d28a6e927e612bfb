//! `/usage`: what a session's requests have used.

use std::collections::HashMap;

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

pub(super) fn usage(call: &Call) -> Effects {
    let store = &call.agent.store;
    let session =
        call.session.as_ref().map(|_| call.current()).transpose()?.map(|session| session.id).unwrap_or_default();
    let requests = store.requests(&session)?;
    if requests.is_empty() {
        return Ok(vec![show(tr!("This session has made no request yet.", "此会话还没有发出过请求。"))]);
    }
    let (mut labels, mut messages) = (HashMap::new(), 0);
    for turn in store.turns(&session)? {
        messages += usize::from(is_chat(&turn.kind));
        let number = if is_chat(&turn.kind) { format!("{messages}. ") } else { String::new() };
        labels.insert(turn.id, number + &escaped(&line(&turn.text, 24)));
    }

    // The request for a title belongs to the first turn, but can come after later ones.
    let (mut order, mut grouped) = (HashMap::new(), requests.clone());
    for (index, request) in requests.iter().enumerate() {
        order.entry(&request.turn).or_insert(index);
    }
    grouped.sort_by_key(|request| order[&request.turn]);
    let turns: Vec<&[RequestRow]> = grouped.chunk_by(|a, b| a.turn == b.turn).collect();
    let (earlier, latest) = turns.split_at(turns.len().saturating_sub(TURNS_SHOWN));
    let summed = |label: String, requests: &[RequestRow]| row([label, requests.len().to_string()], requests);
    let earlier = (!earlier.is_empty()).then(|| summed(tr!("Earlier turns", "更早的轮次"), &earlier.concat()));
    let latest = latest.iter().map(|requests| {
        summed(labels.get(&requests[0].turn).cloned().unwrap_or_else(|| tr!("(rewound)", "（已回退）")), requests)
    });
    let by_turn = earlier.into_iter().chain(latest).chain([summed(tr!("**Session**", "**整个会话**"), &requests)]);

    let shown = requests.chunks(1).enumerate().skip(requests.len().saturating_sub(REQUESTS_SHOWN));
    let by_request = shown.map(|(index, one)| row([(index + 1).to_string(), escaped(&one[0].model)], one));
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

/// The window is as the last of the requests left it.
fn row(first: [String; 2], requests: &[RequestRow]) -> Vec<String> {
    let mut account = Account::default();
    requests.iter().for_each(|request| account.count(request.clone(), true));
    let Account { totals: sum, latest, .. } = account;
    let counts = [sum.input_tokens, sum.cached_tokens, sum.output_tokens, sum.reasoning_tokens].map(tokens);
    let window = latest.map(|last| [last.context_tokens, last.context_window].map(|count| tokens(count.into())));
    let rest = [
        format!("{:.1} s", sum.latency_ms as f64 / 1e3),
        sum.cost.map_or_else(|| tr!("unknown", "未知"), dollars),
        window.map(|window| window.join(" / ")).unwrap_or_default(),
    ];
    first.into_iter().chain(counts).chain(rest).collect()
}

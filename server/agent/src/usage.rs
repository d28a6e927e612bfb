//! What requests have used, added up and put into words.

use emendo_locale::tr;
use emendo_protocol::Totals;
use emendo_store::RequestRow;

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

pub(crate) fn totals(requests: &[RequestRow]) -> Totals {
    let mut totals = Totals::default();
    requests.iter().for_each(|request| add(&mut totals, request));
    totals
}

/// The last that says how full the conversation is, which a task's does not.
pub(crate) fn latest(requests: &[RequestRow]) -> Option<&RequestRow> {
    requests.iter().rfind(|request| request.context_window > 0)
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

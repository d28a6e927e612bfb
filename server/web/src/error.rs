use std::time::Duration;

use emendo_locale::tr;

/// The model reads these, and the user sees them under the call.
#[derive(Debug, thiserror::Error)]
pub enum WebError {
    /// The gate's own words.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{}", tr!(
        "Could not reach {origin}: {cause}. Check the address, and that the server is running.",
        "无法连接 {origin}：{cause}。请检查地址，并确认服务器正在运行。"
    ))]
    Unreachable { origin: String, cause: String },
    #[error("{}", tr!(
        "{origin} did not answer within {limit:?}. It may still act on the request. Check that it is working.",
        "{origin} 在 {limit:?} 内没有响应，但仍可能执行该请求。请检查它是否正常。"
    ))]
    TimedOut { origin: String, limit: Duration },
    #[error("{}", tr!(
        "Stopped after {} redirects. The page may need a login or cookies; try another source.",
        "重定向 {} 次后已停止。该页面可能需要登录或 Cookie，请换一个来源。",
        .0
    ))]
    TooManyRedirects(usize),
    #[error("{}", tr!(
        "The reply ({status}) is {what}, which cannot be shown as text. Save it with a command if you need it.",
        "响应（{status}）是{what}，无法显示为文本。如有需要，请用命令保存。"
    ))]
    NotText { status: String, what: String },
    #[error("{}", tr!(
        "The page's HTML is too complex to convert. Look for a plain-text version or a smaller page.",
        "该页面的 HTML 过于复杂，无法转换。请改用纯文本版本或较小的页面。"
    ))]
    TooComplex,
    #[error("{}", tr!(
        "No search engine answered.\n{}\nIf you know a likely address, fetch it instead.",
        "没有搜索引擎给出结果。\n{}\n如果知道可能的地址，请直接获取。",
        .0
    ))]
    NoEngineAnswered(String),
}

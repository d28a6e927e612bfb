//! What the model asks for, checked, and what is left of it after a redirect.

use emendo_locale::tr;
use emendo_model::http::reqwest::header::{HeaderName, HeaderValue};
use emendo_model::http::reqwest::{Method, StatusCode};
use url::Url;

use crate::WebError;

const METHODS: [Method; 7] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::OPTIONS];
/// They describe the transfer, which is not the model's to arrange.
const IGNORED_HEADERS: [&str; 5] = ["accept-encoding", "connection", "content-length", "transfer-encoding", "upgrade"];
const MAX_URL_BYTES: usize = 8 << 10;

#[derive(Debug, Clone, Default)]
pub struct FetchRequest {
    pub url: String,
    /// By default GET, or POST if there is a body.
    pub method: Option<String>,
    pub body: Option<String>,
    pub headers: Vec<(String, String)>,
    /// From 1.
    pub page: Option<usize>,
}

/// Its URL is http or https, and its headers are valid.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub body: Option<String>,
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn get(url: Url) -> Request {
        Request { method: Method::GET, url, body: None, headers: Vec::new() }
    }

    pub fn check(request: FetchRequest) -> Result<Request, WebError> {
        let body = request.body.filter(|body| !body.is_empty());
        let method = match request.method.as_deref().map(str::trim) {
            None | Some("") if body.is_some() => Method::POST,
            None | Some("") => Method::GET,
            Some(name) => {
                METHODS.into_iter().find(|known| known.as_str().eq_ignore_ascii_case(name)).ok_or_else(|| {
                    WebError::Invalid(tr!(
                        "The method {name:?} is not supported. Use one of {METHODS:?}.",
                        "不支持 {name:?} 方法。请使用 {METHODS:?} 之一。"
                    ))
                })?
            }
        };
        let mut headers: Vec<_> = request.headers.iter().map(check_header).collect::<Result<_, _>>()?;
        headers.retain(|(name, _)| !IGNORED_HEADERS.contains(&name.as_str()));
        Ok(Request { method, url: web_url(&request.url, None)?, body, headers })
    }

    pub fn is_plain_get(&self) -> bool {
        self.method == Method::GET && self.body.is_none() && self.headers.is_empty()
    }

    pub fn only_reads(&self) -> bool {
        matches!(self.method, Method::GET | Method::HEAD)
    }

    /// The next hop, unless the reply is no redirect or would have a write sent to another origin.
    pub fn redirected(&self, status: StatusCode, location: &str) -> Result<Option<Request>, WebError> {
        let becomes_get = match status.as_u16() {
            301 | 302 => self.method == Method::POST,
            303 => self.method != Method::HEAD,
            307 | 308 => false,
            _ => return Ok(None),
        };
        let url = web_url(location, Some(&self.url)).map_err(|error| {
            WebError::Invalid(tr!(
                "The server's redirect cannot be followed. {error}",
                "无法跟随服务器的重定向。{error}"
            ))
        })?;
        let mut next = Request { url, ..self.clone() };
        if becomes_get {
            (next.method, next.body) = (Method::GET, None);
            next.headers.retain(|(name, _)| !name.starts_with("content-"));
        }
        if next.url.origin() == self.url.origin() {
            return Ok(Some(next));
        }
        // Any header may be a credential.
        Ok(next.only_reads().then(|| Request { body: None, headers: Vec::new(), ..next }))
    }
}

pub fn web_url(text: &str, base: Option<&Url>) -> Result<Url, WebError> {
    if text.len() > MAX_URL_BYTES {
        return Err(WebError::Invalid(tr!(
            "The address is over {MAX_URL_BYTES} bytes. Send long data as a body.",
            "地址超过 {MAX_URL_BYTES} 字节。较长的数据请放在请求体中。"
        )));
    }
    let url = Url::options().base_url(base).parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        WebError::Invalid(tr!(
            "{text:?} is not a web address. Give one that starts with http:// or https://.",
            "{text:?} 不是网址。请提供以 http:// 或 https:// 开头的地址。"
        ))
    })?;
    url.set_fragment(None);
    Ok(url)
}

fn check_header((name, value): &(String, String)) -> Result<(String, String), WebError> {
    let problem = match (HeaderName::try_from(name.trim()), HeaderValue::try_from(value.trim())) {
        // It would reach a site other than the one that was approved.
        (Ok(name), _) if name == "host" => {
            tr!("cannot be set. Put the host in the address", "不能设置。请把主机写在地址中")
        }
        (Ok(name), Ok(_)) => return Ok((name.to_string(), value.trim().to_owned())),
        (Err(_), _) => {
            tr!("has an invalid name. Use letters, digits and hyphens", "的名称无效。请只用字母、数字和连字符")
        }
        (_, Err(_)) => {
            tr!("has an invalid value. Remove line breaks and control characters", "的值无效。请去掉换行符和控制字符")
        }
    };
    Err(WebError::Invalid(tr!("The header {name:?} {problem}.", "请求头 {name:?} {problem}。")))
}

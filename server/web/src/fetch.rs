//! Follows a request to its reply, and shows that a page at a time.

use std::sync::Arc;

use emendo_locale::tr;
use emendo_model::http::reqwest::Method;
use emendo_model::http::reqwest::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};

use crate::body::{Cut, Reply, header};
use crate::hop::{Clock, Trip};
use crate::request::Request;
use crate::{FetchRequest, Gate, Web, WebError, html, pages};

const MAX_REDIRECTS: usize = 10;

/// The latest reply from one URL.
pub struct Document {
    request: Request,
    heading: String,
    text: String,
    /// Whether it may stand in for the same request made again.
    reusable: bool,
}

impl Web {
    /// One page of the reply, under a line with its status. Any status is a success here.
    pub async fn fetch(&self, request: FetchRequest, gate: &dyn Gate) -> Result<String, WebError> {
        let page = request.page.unwrap_or(1).max(1);
        let request = Request::check(request)?;
        let key = request.url.to_string();
        if let Some(document) = self.documents.get(&key).filter(|document| document.answers(&request, page)) {
            return document.page(page);
        }
        if page > 1 && request.method != Method::GET {
            return Err(WebError::Invalid(tr!(
                "The reply to this {} is not kept, and the request was not sent. To send it, leave out `page`.",
                "此 {} 请求的响应未保留，请求也未发送。要发送，请去掉 `page`。",
                request.method
            )));
        }
        self.documents.remove(&key);
        let document = Arc::new(self.download(request, gate).await?);
        let bytes = document.text.len() + document.request.body.as_ref().map_or(0, String::len);
        self.documents.put(&key, document.clone(), bytes);
        document.page(page)
    }

    async fn download(&self, request: Request, gate: &dyn Gate) -> Result<Document, WebError> {
        let clock = Clock::new(self.time_limit);
        let mut trip = Trip { web: self, gate, clock, search: false, private: false };
        let mut last = request.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = trip.send(&last, own_headers(&last)).await?;
            if let Some(location) = header(response.headers(), LOCATION)
                && let Some(next) = last.redirected(response.status(), &location)?
            {
                last = next;
                continue;
            }
            let mut reply = Reply::read(response, &mut trip.clock).await;
            let private = trip.private;
            return html::in_background(move |go_on| {
                let mut text = reply.text()?;
                if reply.is_html() {
                    text = html::to_markdown(&text, &last.url, go_on)?;
                }
                let reusable = !private && request.is_plain_get() && will_keep(&reply);
                Ok(Document { heading: heading(&request, &last, &reply), request, text, reusable })
            })
            .await;
        }
        Err(WebError::TooManyRedirects(MAX_REDIRECTS))
    }
}

impl Document {
    fn answers(&self, request: &Request, page: usize) -> bool {
        match page {
            1 => self.reusable && request.is_plain_get(),
            // The URL alone is enough to read on.
            _ => request.is_plain_get() || *request == self.request,
        }
    }

    fn page(&self, number: usize) -> Result<String, WebError> {
        let (heading, pages) = (&self.heading, pages::split(&self.text));
        let count = pages.len();
        match pages.get(number - 1) {
            None => Err(WebError::Invalid(tr!(
                "There is no page {number}. The last is page {count}.",
                "没有第 {number} 页，最后一页是第 {count} 页。"
            ))),
            Some(text) if count == 1 && text.trim().is_empty() => Ok(format!("{heading}\n\n[The reply has no text.]")),
            Some(text) if count == 1 => Ok(format!("{heading}\n\n{text}")),
            Some(text) if number == count => Ok(format!("{heading}\n\n{text}\n[Page {number} of {count}.]")),
            Some(text) => Ok(format!(
                "{heading}\n\n{text}\n[Page {number} of {count}. To read on, fetch the same URL with page {}.]",
                number + 1
            )),
        }
    }
}

fn own_headers(request: &Request) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static("text/markdown, */*;q=0.9"));
    if let Some(body) = &request.body {
        let is_json = serde_json::from_str::<&serde_json::value::RawValue>(body).is_ok();
        let content_type = if is_json { "application/json" } else { "text/plain; charset=utf-8" };
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    }
    headers
}

fn will_keep(reply: &Reply) -> bool {
    let control = header(&reply.headers, CACHE_CONTROL).unwrap_or_default().to_ascii_lowercase();
    reply.status.is_success()
        && matches!(reply.cut, None | Some(Cut::Size))
        && !control.contains("no-store")
        && !control.contains("no-cache")
}

fn heading(first: &Request, last: &Request, reply: &Reply) -> String {
    let mut lines = vec![format!("HTTP {} {}", reply.status, reply.media_type()).trim_end().to_owned()];
    if last.url != first.url {
        lines.push(format!("Redirected to {}", last.url));
    }
    // The headers are all that these two methods ask for.
    let wants_headers = matches!(last.method, Method::HEAD | Method::OPTIONS);
    for (name, value) in reply.headers.iter().filter(|(name, _)| wants_headers || *name == LOCATION) {
        lines.push(format!("{name}: {}", String::from_utf8_lossy(value.as_bytes())));
    }
    let mut heading = lines.join("\n");
    heading.truncate(heading.floor_char_boundary(pages::PAGE_BYTES / 4));
    if let Some(cut) = reply.cut {
        heading += &tr!("\nThis is only the start of the reply: {}.", "\n这只是响应的开头：{}。", cut.reason());
    }
    heading
}

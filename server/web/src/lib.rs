//! Fetches pages as Markdown, and searches the web.

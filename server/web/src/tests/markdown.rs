use super::assert_has;
use crate::WebError;
use crate::html::to_markdown;

fn convert(html: &str) -> Result<String, WebError> {
    to_markdown(html, &"https://docs.test/guide/page".parse().unwrap(), &|| true)
}

#[track_caller]
fn check(html: &str, markdown: &str) {
    assert_eq!(convert(html).unwrap(), markdown);
}

#[test]
fn furniture_goes_and_content_stays() {
    check(
        "<title>Site</title><style>p{}</style><nav>Menu</nav><div role=navigation>Side</div>
         <main><h1>Install<a href=#install>¶</a></h1><script>go()</script><svg><text>icon</text></svg>
         <nav>Chapters</nav><div hidden>On Windows</div><aside>Note</aside><footer>Footnote</footer></main>
         <noscript><p>Posts</p></noscript><template>Later</template><footer>Legal</footer>",
        "# Install\n\nChapters\n\nOn Windows\n\nNote\n\nFootnote\n\nPosts",
    );
    check("<title> A\n page </title><nav>Only links</nav>", "# A page\n\nOnly links");
    check("Top<nav>Unclosed<main>Text</main>", "Top\n\nUnclosed\n\nText");
}

#[test]
fn links_are_absolute_or_plain_text() {
    check("<a href=../api#f title=t>API</a>", "[API](https://docs.test/api#f)");
    check("<base href=/v2/><a href=a>A</a>", "[A](https://docs.test/v2/a)");
    check("<a href=#x>Here</a> <a href='javascript:go()'>Run</a><a href=/icon><svg></svg></a>", "Here Run");
    check(
        "<img src=a.png alt=Chart><img src=b.png> <img src='data:image/png;base64,AA' alt=Logo>",
        "![Chart](https://docs.test/guide/a.png) Logo",
    );
}

#[test]
fn code_is_kept_as_written() {
    check(
        "<pre class=language-rust><button>Copy</button><code><b>fn</b> a_b(x: <a href=/v>Vec</a>&lt;T&gt;)<br>  *x</code></pre>",
        "```rust\nfn a_b(x: Vec<T>)\n  *x\n```",
    );
    check("<pre><div>one</div><div>  two</div></pre>", "```\none\n  two\n```");
    check("<ol start=3><li>Press <kbd>a_b</kbd><ul><li>then</ul></ol>", "3. Press `a_b`\n   - then");
}

#[test]
fn tables_keep_every_cell() {
    check(
        "<table><caption>Flags</caption><thead><tr><th colspan=2>Name<th>Use</thead>
         <tr><th>-a<td><code>x|y</code><td><p>One<p>Two</table>",
        "Flags\n\n| Name |  | Use |\n|---|---|---|\n| -a | `x\\|y` | One Two |",
    );
    check(
        "<table><tr><th>区<th>市<tr><td rowspan=2>华东<td>上海<tr><td>10<sup>6</sup></table>",
        "| 区 | 市 |\n|---|---|\n| 华东 | 上海 |\n| 华东 | 10^6^ |",
    );
    check("<table><tr><td><h2>Layout</h2><td><pre>a\nb</pre></table>", "## Layout\n\n```\na\nb\n```");
}

#[test]
fn deep_pages_keep_their_text() {
    for opening in [
        "<div>",
        "<b>",
        "<span>",
        "<ul><li>",
        "<ol><li>",
        "<blockquote>",
        "<table><tr><td>",
        "<form><div></form>",
        "<a><div>",
    ] {
        let markdown = convert(&format!("{}<script>code</script><p>bottom", opening.repeat(5000))).unwrap();
        assert_has(&markdown, "bottom");
        assert!(markdown.len() < 1000 && !markdown.contains("code"), "{opening}: {markdown}");
    }
}

#[test]
fn output_does_not_multiply() {
    let ragged = format!("<table><tr>{}{}", "<th>a".repeat(2000), "<tr><td>b".repeat(2000));
    let quoted = format!("{}<pre>{}", "<blockquote>".repeat(80), "a line\n".repeat(2000));
    for html in [ragged, quoted] {
        assert!(convert(&html).unwrap().len() < 4 * html.len());
    }
}

#[test]
fn endless_work_is_refused() {
    let unclosed: String = (0..100).map(|number| format!("<b id={number}>")).collect();
    assert!(matches!(convert(&format!("<p>{unclosed}{}", "<p>x".repeat(4000))), Err(WebError::TooComplex)));
    assert!(to_markdown("text", &"https://docs.test".parse().unwrap(), &|| false).is_err());
}

#[test]
fn tag_soup_keeps_its_words() {
    let tags = "a b p div table tr td th caption ul ol li pre code blockquote h2 form br span".split(' ');
    let (tags, mut random) = (tags.collect::<Vec<_>>(), fastrand::Rng::with_seed(7));
    for _ in 0..300 {
        let words: Vec<_> = (0..40).map(|number| format!("w{number}x")).collect();
        let mut tag = || format!("<{}{} href=/l>", ["", "", "/"][random.usize(..3)], random.choice(&tags).unwrap());
        let html: String = words.iter().map(|word| tag() + &tag() + word).collect();
        let markdown = convert(&html).unwrap();
        assert!(words.iter().all(|word| markdown.matches(word).count() == 1), "{html}\n{markdown}");
    }
}

#[test]
fn fuzzed_pages_are_read() {
    let samples = [
        "<html><head><base href='/a/'><title>T</title><style>p{}</style></head><body><nav><a href=b>c</a></nav><main>\
         <h2 id=d>标题</h2><p hidden>e</p><pre><code class=language-rs>f\n`g`</code></pre><img src=h alt=i></main></body>",
        "<ol start=3><li>a<ul><li><b>b </b>&#20013;</li></ul></li></ol><blockquote><table><caption>c</caption>\
         <tr><th colspan=2>d|</th></tr><tr><td rowspan=2><table><tr><td>e<br/></td></tr></table></td></tr></table></blockquote>",
    ];
    fuzzer::fuzz(300, &samples, |html, _| {
        assert!(crate::html_as_markdown(html).is_none_or(|markdown| markdown.len() < 1 << 20));
    });
}

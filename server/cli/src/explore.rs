//! `emendo index`, `search` and `map`.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use emendo_config::Config;
use emendo_index::{Found, MapRequest, Query, excerpt};
use emendo_locale::{Phrase, count, tr};
use emendo_protocol::EventBody;
use indicatif::{ProgressBar, ProgressStyle};

use crate::style::{self, ACCENT, BOLD, DIM, PLAIN, WARNING, paint};
use crate::terminal::Terminal;

const LINES_SHOWN: usize = 2;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(about = tr!("Bring this folder's search index up to date", "更新此文件夹的搜索索引"))]
    Index,
    #[command(about = tr!(
        "Find code and documents by topic, symbol, path or stack trace",
        "按主题、符号、路径或调用栈查找代码和文档"
    ))]
    Search {
        #[arg(help = tr!("Print each hit as a line of JSON", "每个结果输出为一行 JSON"))]
        #[arg(long)]
        json: bool,
        #[arg(help = tr!("The most hits to show (10 unless told)", "最多显示的结果数（默认为 10）"))]
        #[arg(long, value_name = "N", default_value = "10", hide_default_value = true)]
        limit: NonZeroUsize,
        #[arg(help = tr!("What to look for", "要查找的内容"))]
        #[arg(required = true)]
        query: Vec<String>,
    },
    #[command(about = tr!("Show the main files and definitions", "显示主要的文件和定义"))]
    Map {
        #[arg(help = tr!("The folder to open (all unless told)", "要展开的文件夹（默认为全部）"))]
        folder: Option<PathBuf>,
        #[arg(help = tr!("The map's size in tokens (1000 unless told)", "地图的大小，以 token 计（默认为 1000）"))]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(20..))]
        tokens: Option<u32>,
    },
}

pub(crate) async fn run(terminal: &mut Terminal, command: Command) -> Result<ExitCode> {
    let painted = match command {
        Command::Index => index(terminal).await?,
        Command::Search { json, limit, query } => search(terminal, &query.join(" "), limit.get(), json).await?,
        Command::Map { folder, tokens } => map(terminal, folder.as_deref(), tokens).await?,
    };
    match style::print(&painted) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Shows the progress of a build, if standard error is a terminal.
async fn watching<T>(terminal: &mut Terminal, work: impl Future<Output = T>) -> T {
    let (mut work, mut bar) = (std::pin::pin!(work), None::<ProgressBar>);
    loop {
        let batch = tokio::select! {
            outcome = &mut work => {
                bar.inspect(ProgressBar::finish_and_clear);
                return outcome;
            }
            batch = terminal.events.next_batch() => batch,
        };
        for event in batch {
            if let EventBody::Progress { text, percent: Some(percent @ ..100), .. } = event.body {
                let look = || ProgressStyle::with_template("{msg} {wide_bar} {pos}%").expect("the template is valid");
                let bar = bar.get_or_insert_with(|| ProgressBar::new(100).with_style(look()));
                bar.set_message(style::inert(&text).into_owned());
                bar.set_position(percent.into());
            }
        }
    }
}

async fn index(terminal: &mut Terminal) -> Result<String> {
    let (index, config) = (terminal.agent.index().clone(), Config::load()?);
    let mut view = watching(terminal, index.fresh()).await?;
    if index.read_documents().await? {
        view = watching(terminal, index.fresh()).await?;
    }
    let files = count(view.files().len(), Phrase("file", "个文件"));
    let symbols = count(view.symbol_count(), Phrase("symbol", "个符号"));
    let summary = tr!("The index has {files} and {symbols}.", "索引中有 {files}、{symbols}。");
    Ok(match watching(terminal, index.embed(&config, &view)).await {
        Ok(None) => format!("{summary}\n"),
        Ok(Some(made)) => {
            tr!("{summary} Made {}.\n", "{summary}新生成了 {}。\n", count(made, Phrase("vector", "个向量")))
        }
        Err(why) => bail!(tr!("{summary} Its vectors are incomplete. {why}", "{summary}但向量不完整。{why}")),
    })
}

async fn search(terminal: &mut Terminal, query: &str, limit: usize, json: bool) -> Result<String> {
    if query.trim().is_empty() {
        bail!(tr!("The query is empty. Say what to look for.", "查询为空。请说明要查找的内容。"));
    }
    let (index, config) = (terminal.agent.index().clone(), Config::load()?);
    let Found { hits, notes } =
        watching(terminal, index.search(&config, Query { text: query, limit, focus: &[] })).await?;
    notes.iter().for_each(|note| style::say(WARNING, note));
    if hits.is_empty() && !json {
        style::say(DIM, &tr!("No matches.", "没有找到匹配的内容。"));
    }
    let mut painted = String::new();
    for hit in hits {
        let path = terminal.agent.workspace().name(&hit.path);
        let text = index.document_text(&hit.path).or_else(|| emendo_workspace::read_text(&hit.path));
        let lines = |most| excerpt(text.as_deref().unwrap_or_default(), &hit, query, most);
        let (line, best) = lines(1).pop().unwrap_or((hit.line, String::new()));
        if json {
            let (name, score) = (&hit.name, (f64::from(hit.score) * 1e3).round() / 1e3);
            let hit = serde_json::json!({
                "path": path, "line": line, "lastLine": hit.last_line, "name": name, "score": score, "text": best.trim()
            });
            painted += &format!("{hit}\n");
            continue;
        }
        let name = if hit.name.is_empty() { String::new() } else { format!(" {}", paint(BOLD, &hit.name)) };
        painted += &format!("{}{name}\n", paint(ACCENT, &format!("{path}:{line}")));
        for (number, line) in lines(LINES_SHOWN) {
            painted += &format!("{} {}\n", paint(DIM, &format!("{number:>6}")), paint(PLAIN, line.trim_start()));
        }
    }
    Ok(painted)
}

async fn map(terminal: &mut Terminal, folder: Option<&Path>, tokens: Option<u32>) -> Result<String> {
    let (index, workspace) = (terminal.agent.index().clone(), terminal.agent.workspace().clone());
    let folder = folder.map_or_else(|| workspace.root(), |folder| workspace.resolve(folder));
    let name = workspace.name(&folder);
    if !folder.is_dir() || workspace.inside(&folder).is_none() {
        bail!(tr!("{name} is not a folder within the current one.", "{name} 不是当前文件夹之内的文件夹。"));
    }
    let view = watching(terminal, index.fresh()).await?;
    let tokens = tokens.map_or(MapRequest::TOKENS, |tokens| tokens as usize);
    let request = MapRequest { folder: Some(&folder), tokens, focus: &[], words: "" };
    let map = view.map(request, &|path| workspace.name(path), &|_| true);
    if map.is_empty() {
        style::say(DIM, &tr!("{name} has no text file that is not ignored.", "{name} 中没有未被忽略的文本文件。"));
    }
    Ok(paint(PLAIN, &map))
}

//! A PDF's pages as pictures, from pdftoppm, and their text, from tesseract.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use emendo_locale::tr;
use emendo_process::{Ending, Outside, finish};

use crate::programs::Programs;
use crate::{Result, io_fault};

/// The longer side. For OCR it is that of A4 at 300 dots an inch.
const OCR_PIXELS: u32 = 3500;
const VIEW_PIXELS: u32 = 1568;
const VIEW_TIME_LIMIT: Duration = Duration::from_secs(60);
/// Each one slows it down.
const MAX_LANGUAGES: usize = 3;
const MAX_THREADS: usize = 4;

pub struct Ocr<'a> {
    programs: Programs<'a>,
    renderer: PathBuf,
    tesseract: PathBuf,
    languages: String,
}

/// A PNG of a page, counted from 1. With the user's consent, it is drawn even where there is no sandbox.
pub async fn picture_of_page(path: &Path, page: u32, has_consent: bool) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().map_err(io_fault)?;
    let mut command = Programs { scratch: scratch.path(), has_consent }.command(&Outside::PDFTOPPM.find()?, path)?;
    command.args(one_page(page, VIEW_PIXELS)).arg("-png").arg(path);
    let drawn = finish(command, VIEW_TIME_LIMIT).await?;
    match drawn.ending {
        Ending::Exited(0) => Ok(drawn.output),
        _ => Err(tr!("pdftoppm cannot draw page {page}. {}", "pdftoppm 无法绘制第 {page} 页。{}", drawn.last_words)),
    }
}

/// Each page's text from pdftotext, which comes with pdftoppm.
pub fn poppler_pages(path: &Path, programs: Programs) -> Result<Vec<String>> {
    let program = Outside::PDFTOPPM.find()?.with_file_name(format!("pdftotext{}", std::env::consts::EXE_SUFFIX));
    let text = run(programs.command(&program, path)?.args(["-layout", "-enc", "UTF-8"]).arg(path).arg("-"))?;
    Ok(text.split('\x0c').map(String::from).collect())
}

fn one_page(page: u32, pixels: u32) -> Vec<String> {
    format!("-f {page} -l {page} -singlefile -scale-to {pixels}").split(' ').map(String::from).collect()
}

impl Ocr<'_> {
    pub fn find(programs: Programs<'_>) -> Result<Ocr<'_>> {
        let (renderer, tesseract) = match (Outside::PDFTOPPM.find(), Outside::TESSERACT.find()) {
            (Ok(renderer), Ok(tesseract)) => (renderer, tesseract),
            (renderer, tesseract) => {
                return Err([tesseract.err(), renderer.err()].into_iter().flatten().collect::<Vec<_>>().join(" "));
            }
        };
        let listed = run(programs.command(&tesseract, programs.scratch)?.arg("--list-langs"))?;
        Ok(Ocr { programs, renderer, tesseract, languages: languages(&listed) })
    }

    pub fn read(&self, path: &Path, pages: &[u32]) -> HashMap<u32, Result<String>> {
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
        let read = |pages: &[u32]| pages.iter().map(|&page| (page, self.page(path, page))).collect::<Vec<_>>();
        thread::scope(|scope| {
            let shares = pages.chunks(pages.len().div_ceil(threads));
            let readers: Vec<_> = shares.map(|share| scope.spawn(move || read(share))).collect();
            readers.into_iter().flat_map(|reader| reader.join().unwrap_or_default()).collect()
        })
    }

    fn page(&self, path: &Path, page: u32) -> Result<String> {
        let picture = self.programs.scratch.join(page.to_string());
        let mut renderer = self.programs.command(&self.renderer, path)?;
        run(renderer.args(one_page(page, OCR_PIXELS)).arg("-gray").arg(path).arg(&picture))?;
        let mut tesseract = self.programs.command(&self.tesseract, self.programs.scratch)?;
        tesseract.arg(picture.with_extension("pgm")).args(["stdout", "--dpi", "300", "-l", &self.languages]);
        // Otherwise it puts a space after each Chinese word. Its own threads only slow it down.
        run(tesseract.args(["-c", "preserve_interword_spaces=1"]).env("OMP_THREAD_LIMIT", "1"))
    }
}

/// All that are installed, if they are few. Else English and Chinese.
fn languages(listed: &str) -> String {
    let is_language = |name: &&str| !["", "osd", "equ", "snum"].contains(name) && !name.ends_with("_vert");
    let mut installed: Vec<&str> = listed.lines().skip(1).map(str::trim).filter(is_language).collect();
    if installed.len() > MAX_LANGUAGES {
        installed.retain(|name| ["chi_sim", "eng"].contains(name));
    }
    if installed.is_empty() { "eng".into() } else { installed.join("+") }
}

/// The worker's limits hold for it.
fn run(command: &mut Command) -> Result<String> {
    let ran = command.stdin(Stdio::null()).output().map_err(io_fault)?;
    let (name, said) = (command.get_program().display(), String::from_utf8_lossy(&ran.stderr));
    match ran.status.success() {
        true => Ok(String::from_utf8_lossy(&ran.stdout).into()),
        false => Err(tr!("{name} failed: {}", "{name} 出错：{}", said.lines().next().unwrap_or_default())),
    }
}

//! Programs that the user may have installed, for documents and sound: where they are, and how to get them.

use std::env;
use std::path::{Path, PathBuf};

use emendo_locale::{Phrase, tr};

use crate::programs;

pub struct Outside {
    pub name: &'static str,
    /// Completes "It is needed for".
    pub purpose: Phrase,
    commands: &'static [&'static str],
    /// Where installers put it without adding it to `PATH`: under Program Files, and under /Applications.
    installed_at: &'static [&'static str],
    /// What installs it on Debian, macOS and Windows.
    install: [&'static str; 3],
}

impl Outside {
    pub const LIBREOFFICE: Outside = Outside {
        name: "LibreOffice",
        purpose: Phrase("DOC, PPT and other older formats", "DOC、PPT 等旧格式"),
        commands: &["soffice", "libreoffice"],
        installed_at: &[r"LibreOffice\program\soffice.com", "LibreOffice.app/Contents/MacOS/soffice"],
        install: [
            "sudo apt install libreoffice",
            "brew install --cask libreoffice",
            "winget install TheDocumentFoundation.LibreOffice",
        ],
    };
    pub const TESSERACT: Outside = Outside {
        name: "tesseract",
        purpose: Phrase("the text of scanned PDFs", "识别扫描版 PDF 的文字"),
        commands: &["tesseract"],
        installed_at: &[r"Tesseract-OCR\tesseract.exe"],
        install: [
            "sudo apt install tesseract-ocr tesseract-ocr-chi-sim",
            "brew install tesseract tesseract-lang",
            "winget install UB-Mannheim.TesseractOCR",
        ],
    };
    pub const PDFTOPPM: Outside = Outside {
        name: "pdftoppm",
        purpose: Phrase(
            "PDF pages as pictures, scanned PDFs and some Chinese ones",
            "把 PDF 页面转为图片，以及读取扫描版和部分中文 PDF",
        ),
        commands: &["pdftoppm"],
        installed_at: &[],
        install: [
            "sudo apt install poppler-utils poppler-data",
            "brew install poppler",
            "winget install oschwartz10612.Poppler",
        ],
    };
    pub const PANDOC: Outside = Outside {
        name: "pandoc",
        purpose: Phrase("writing DOCX, PPTX and PDF", "生成 DOCX、PPTX 和 PDF"),
        commands: &["pandoc"],
        installed_at: &[r"Pandoc\pandoc.exe"],
        // Debian 12 has a pandoc that is too old, and no typst.
        install: ["conda install -c conda-forge pandoc", "brew install pandoc", "winget install JohnMacFarlane.Pandoc"],
    };
    pub const TYPST: Outside = Outside {
        name: "typst",
        purpose: Phrase("writing PDF", "生成 PDF"),
        commands: &["typst"],
        installed_at: &[],
        install: ["conda install -c conda-forge typst", "brew install typst", "winget install Typst.Typst"],
    };
    pub const CHROMIUM: Outside = Outside {
        name: "Chromium",
        purpose: Phrase("drawings as PNG, and HTML slides", "把图表转为 PNG，以及 HTML 幻灯片"),
        commands: &["google-chrome", "chromium", "chromium-browser", "chrome", "microsoft-edge", "msedge"],
        installed_at: &[
            r"Google\Chrome\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
            "Google Chrome.app/Contents/MacOS/Google Chrome",
            "Chromium.app/Contents/MacOS/Chromium",
            "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ],
        install: ["sudo apt install chromium", "brew install --cask google-chrome", "winget install Google.Chrome"],
    };
    pub const SOX: Outside = Outside {
        name: "SoX",
        purpose: Phrase("the microphone and reading aloud", "麦克风录音和朗读"),
        commands: &["sox"],
        installed_at: &[r"sox-14-4-2\sox.exe"],
        install: ["sudo apt install sox libsox-fmt-pulse", "brew install sox", "winget install ChrisBagwell.SoX"],
    };

    /// What `emendo doctor` lists.
    pub const ALL: &[Outside] =
        &[Self::LIBREOFFICE, Self::TESSERACT, Self::PDFTOPPM, Self::PANDOC, Self::TYPST, Self::CHROMIUM, Self::SOX];

    /// Never one that a workspace supplies. The error says how to install it.
    pub fn find(&self) -> Result<PathBuf, String> {
        let folders = match cfg!(target_os = "macos") {
            true => vec!["/Applications".into()],
            false => ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(env::var_os).collect::<Vec<_>>(),
        };
        let mut usual = folders.iter().flat_map(|folder| self.installed_at.iter().map(|at| Path::new(folder).join(at)));
        let found = self.commands.iter().find_map(|name| programs::find(name));
        found
            .or_else(|| usual.find(|program| program.is_file()))
            .ok_or_else(|| tr!("{} {}", "{}{}", self.lack(), self.advice()))
    }

    pub fn lack(&self) -> String {
        let Self { name, purpose, .. } = self;
        tr!("{name} is not on PATH. It is needed for {purpose}.", "PATH 中没有 {name}。它用于{purpose}。")
    }

    pub fn advice(&self) -> String {
        let command = self.install[usize::from(cfg!(target_os = "macos")) + 2 * usize::from(cfg!(windows))];
        tr!("Install it, such as with `{command}`.", "请安装它，例如运行 `{command}`。")
    }
}

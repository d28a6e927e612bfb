//! Whether an outside program may open a document where there is no sandbox for it.

use emendo_locale::tr;

use crate::question::Need;
use crate::{Denied, Kind, Permissions};

impl Permissions {
    pub async fn document_without_sandbox(&self, name: &str) -> Result<(), Denied> {
        let title = tr!("Open {name} with no sandbox?", "在没有沙箱的情况下打开 {name}？");
        let detail = tr!(
            "Reading it takes LibreOffice, poppler or tesseract, which would run with your rights. Allow it if you trust where the file came from.",
            "读取它需要 LibreOffice、poppler 或 tesseract，它们将以你的权限运行。信任该文件的来源时再允许。"
        );
        let need = Need { title, detail, kind: Kind::Document, patterns: vec![String::new()], offers_saving: false };
        self.ask_about(name, need, || Ok(!self.grants.patterns(&[Kind::Document])?.is_empty())).await.map(drop)
    }
}

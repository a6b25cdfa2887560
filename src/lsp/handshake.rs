//! What the editor and the server agree on at the start.

use gen_lsp_types::Uri;
use serde_json::{Value, json};

use super::positions::Encoding;

pub struct Handshake {
    pub folders: Vec<Uri>,
    pub encoding: Encoding,
    pub shows_progress: bool,
}

impl Handshake {
    /// Picks single values, so that an odd capability which we never use cannot fail the start.
    pub fn read(parameters: &Value) -> Self {
        let uri = |value: &Value| value.as_str()?.parse().ok();
        let folders = items(&parameters["workspaceFolders"]).filter_map(|item| uri(&item["uri"]));
        let mut folders: Vec<Uri> = folders.collect();
        if folders.is_empty() {
            let by_path = || Uri::from_file_path(parameters["rootPath"].as_str()?).ok();
            folders.extend(uri(&parameters["rootUri"]).or_else(by_path));
        }
        let capabilities = &parameters["capabilities"];
        let encoding = items(&capabilities["general"]["positionEncodings"])
            .find_map(|name| Encoding::named(name.as_str()?));
        Self {
            folders,
            encoding: encoding.unwrap_or(Encoding::Utf16),
            shows_progress: capabilities["window"]["workDoneProgress"] == true,
        }
    }

    pub fn answer(&self) -> Value {
        let incremental = gen_lsp_types::TextDocumentSyncKind::Incremental;
        json!({
            "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": incremental, "save": true},
                "hoverProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

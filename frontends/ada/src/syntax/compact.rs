//! Source without indentation and most comments, which are half of what tree-sitter would read.

pub(super) struct Compact {
    pub text: String,
    /// For each byte of the text and for its end, the offset in the source.
    origins: Vec<u32>,
}

/// Where the comment of a line starts.
pub fn comment_in(line: &str) -> Option<usize> {
    let (bytes, mut is_in_string, mut at) = (line.as_bytes(), false, 0);
    while at < bytes.len() {
        let follows_name =
            || at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || bytes[at - 1] == b')');
        match bytes[at..] {
            [b'"', ..] => is_in_string = !is_in_string,
            [b'-', b'-', ..] if !is_in_string => return Some(at),
            [b'\'', _, b'\'', ..] if !is_in_string && !follows_name() => at += 2,
            _ => {}
        }
        at += 1;
    }
    None
}

impl Compact {
    pub fn new(source: &str) -> Self {
        let mut compact = Self {
            text: String::with_capacity(source.len()),
            origins: Vec::with_capacity(source.len() + 1),
        };
        let mut offset = 0;
        for line in source.split_inclusive('\n') {
            let rest = line.trim_ascii_start();
            // After a quote, two hyphens may be part of a literal.
            let code = rest
                .split_once("--")
                .map(|(code, _)| code)
                .filter(|code| !code.contains('"'));
            let (code, start) = (
                code.unwrap_or(rest).trim_ascii_end(),
                offset + line.len() - rest.len(),
            );
            if !code.is_empty() {
                compact.text.push_str(code);
                compact.text.push('\n');
                compact
                    .origins
                    .extend(start as u32..=(start + code.len()) as u32);
            }
            offset += line.len();
        }
        compact.origins.push(source.len() as u32);
        compact
    }

    pub fn origin(&self, offset: usize) -> u32 {
        self.origins[offset]
    }
}

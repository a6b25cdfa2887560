//! Cuts a text into small pieces, and tells which of them need no parsing.

/// The length of the empty lines and comment lines at the start.
pub(super) fn blank_prefix(text: &str) -> usize {
    let is_blank = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('%');
    let lines = text.split_inclusive('\n');
    lines.take_while(is_blank).map(str::len).sum()
}

/// Up to the end of a form, or of a clause of a function.
pub(super) fn first_piece(text: &str) -> &str {
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let name = words.next().filter(|word| !word.is_empty());
    let starts_clause = |rest: &str| {
        let after = name.and_then(|text| rest.strip_prefix(text));
        after.is_some_and(|text| text.starts_with('('))
    };
    let (mut end, mut is_quoted) = (0, false);
    for line in text.split_inclusive('\n') {
        end += line.len();
        is_quoted ^= line.contains('"') && line.contains(r#"""""#);
        let code = line.trim_end();
        let is_last = code.ends_with('.') || (code.ends_with(';') && starts_clause(&text[end..]));
        if !is_quoted && is_last && !line.contains('%') {
            break;
        }
    }
    &text[..end]
}

/// Whether the piece is one attribute that nothing reads.
pub(super) fn is_unread(piece: &str) -> bool {
    let is_one_of = |starts: &[&str]| starts.iter().any(|start| piece.starts_with(start));
    let has_option = || {
        ["export_all", "parse_transform", "?"]
            .iter()
            .any(|text| piece.contains(text))
    };
    let is_attribute = is_one_of(&[
        "-spec ",
        "-type ",
        "-opaque ",
        "-dialyzer(",
        "-export_type(",
    ]) || (is_one_of(&["-compile("]) && !has_option());
    let Some(body) = piece.trim_end().strip_suffix('.').filter(|_| is_attribute) else {
        return false;
    };
    // Another form would follow a full stop, or start a line if that is missing.
    let is_end = |(at, _): (usize, &str)| {
        body[at + 1..].starts_with(|next: char| next.is_whitespace() || next == '%')
    };
    let is_indented = |line: &str| line.is_empty() || line.starts_with([' ', '\t', '%']);
    !body.contains('"')
        && !body.match_indices('.').any(is_end)
        && body.lines().skip(1).all(is_indented)
}

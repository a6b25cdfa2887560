//! Tells comments from strings. It needs no parse, so it also reads damaged files and outlines.

use std::ops::Range;

use crate::input::languages::Language;

/// The comments in order, each with its markers and without its line break.
pub(crate) fn comments(text: &str, language: Language) -> Vec<Range<usize>> {
    let token: fn(&str) -> Token = match language {
        Language::Erlang => erlang_token,
        Language::Elixir => |text| elixir_token(text, 0),
        Language::Ada => ada_token,
        Language::C => c_token,
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        match token(&text[at..]) {
            Token::Comment(length) => {
                found.push(at..at + text[at..at + length].trim_end().len());
                at += length;
            }
            Token::Code(length) => at = text.ceil_char_boundary(at + length),
        }
    }
    found
}

/// With its length in bytes.
enum Token {
    Comment(usize),
    Code(usize),
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

/// The length of a literal that opens with one byte.
fn literal(text: &str, close: u8, has_escapes: bool) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != close {
        at += 1 + usize::from(has_escapes && bytes[at] == b'\\');
    }
    at + 1
}

fn erlang_token(text: &str) -> Token {
    Token::Code(match text.as_bytes() {
        [b'%', ..] => return Token::Comment(line_length(text)),
        [b'$', b'\\', b'^', ..] => 4,
        [b'$', b'\\', ..] => 3,
        [b'$', ..] => 2,
        [b'"', b'"', b'"', ..] => triple_quoted(text),
        [quote @ (b'"' | b'\''), ..] => literal(text, *quote, true),
        [b'~', ..] => sigil(text),
        _ => 1,
    })
}

/// It ends at the first line that starts with as many quotes.
fn triple_quoted(text: &str) -> usize {
    let quotes = &text[..text.len() - text.trim_start_matches('"').len()];
    let mut lines = text.match_indices('\n');
    let rest = lines.find_map(|(at, _)| text[at..].trim_start().strip_prefix(quotes));
    text.len() - rest.map_or(0, str::len)
}

fn sigil(text: &str) -> usize {
    let body = text[1..].trim_start_matches(|character: char| character.is_ascii_alphabetic());
    let prefix = &text[..text.len() - body.len()];
    let close = match body.as_bytes() {
        [b'"', b'"', b'"', ..] => return prefix.len(),
        [b'(', ..] => b')',
        [b'[', ..] => b']',
        [b'{', ..] => b'}',
        [b'<', ..] => b'>',
        [byte @ (b'/' | b'|' | b'\'' | b'"' | b'`' | b'#'), ..] => *byte,
        _ => return prefix.len(),
    };
    prefix.len() + literal(body, close, !matches!(prefix, "~S" | "~B"))
}

/// `depth` counts the interpolations around it.
fn elixir_token(text: &str, depth: u32) -> Token {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    Token::Code(match text.as_bytes() {
        [b'#', ..] => return Token::Comment(line_length(text)),
        [b'?', b'\\', ..] => 3,
        [b'?', ..] => 2,
        [b'"' | b'\'', ..] => elixir_string(text, true, depth),
        [b'~', letter, ..] if letter.is_ascii_alphabetic() => {
            let body = text[1..].trim_start_matches(is_in_word);
            text.len() - body.len() + elixir_string(body, letter.is_ascii_lowercase(), depth)
        }
        // A name may end in a question mark.
        _ if text.starts_with(is_in_word) => {
            let rest = text.trim_start_matches(is_in_word);
            text.len() - rest.strip_prefix('?').unwrap_or(rest).len()
        }
        _ => 1,
    })
}

/// The length of a string, a heredoc or the body of a sigil.
fn elixir_string(text: &str, interpolates: bool, depth: u32) -> usize {
    const MAX_DEPTH: u32 = 64;
    let bytes = text.as_bytes();
    let close: &[u8] = match bytes {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => &bytes[..3],
        [b'"' | b'\'' | b'/' | b'|', ..] => &bytes[..1],
        [b'(', ..] => b")",
        [b'[', ..] => b"]",
        [b'{', ..] => b"}",
        [b'<', ..] => b">",
        _ => return 0,
    };
    let mut at = close.len();
    while at < bytes.len() && !bytes[at..].starts_with(close) {
        let mut open =
            usize::from(interpolates && depth < MAX_DEPTH && bytes[at..].starts_with(b"#{"));
        at += 1 + usize::from(open > 0 || bytes[at] == b'\\');
        while open > 0 && at < bytes.len() {
            open = open + usize::from(bytes[at] == b'{') - usize::from(bytes[at] == b'}');
            let (Token::Code(length) | Token::Comment(length)) =
                elixir_token(&text[at..], depth + 1);
            at = text.ceil_char_boundary(at + length);
        }
    }
    at + close.len()
}

fn ada_token(text: &str) -> Token {
    let line = &text[..line_length(text)];
    match deadlock_ada::comment_in(line) {
        Some(0) => Token::Comment(line.len()),
        Some(start) => Token::Code(start),
        None => Token::Code(line.len() + 1),
    }
}

fn c_token(text: &str) -> Token {
    match text.as_bytes() {
        [b'/', b'/', ..] => Token::Comment(line_length(text)),
        [b'/', b'*', ..] => Token::Comment(text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        [quote @ (b'"' | b'\''), ..] => {
            // A quote may stay open in a group that the preprocessor skips.
            let mut breaks = text.match_indices('\n').map(|(at, _)| at);
            let end = breaks.find(|at| !text[..*at].trim_end_matches('\r').ends_with('\\'));
            Token::Code(literal(&text[..end.unwrap_or(text.len())], *quote, true))
        }
        _ => Token::Code(1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, language: Language) -> Vec<&str> {
        let ranges = comments(text, language).into_iter();
        ranges.map(|range| &text[range]).collect()
    }

    #[test]
    fn erlang_literals_hide_no_comment_and_hold_none() {
        for code in [
            r#""a\"% no""#,
            "\"a\n% no\n\"",
            "'% no'",
            r#"$%, $", $\", $\^", $é"#,
            "\"\"\"\n \" % no\n \"\"\"",
            "~S\"\"\"\"\n\"\"\"\n% no\n\"\"\"\"",
            r#"~S"\", ~b[" % no], ~/\/ % no/"#,
        ] {
            let text = format!("{code} % yes\r\n");
            assert_eq!(found(&text, Language::Erlang), ["% yes"], "{code}");
        }
    }

    #[test]
    fn nor_do_those_of_elixir() {
        for code in [
            r##""a\"# no", '# no', ?#, ?", ?\\, empty?("# no")"##,
            r##""#{f("}", %{a: 1})} # no""##,
            "\"\"\"\n \" # no\n \"\"\"",
            r"~r/# no\//, ~S(#{ no), ~w[#no]a",
        ] {
            let text = format!("{code} # yes\r\n");
            assert_eq!(found(&text, Language::Elixir), ["# yes"], "{code}");
        }
    }

    #[test]
    fn nor_do_those_of_ada_and_c() {
        assert_eq!(
            found("P ('\"', \"-- no\"); -- a\n", Language::Ada),
            ["-- a"]
        );
        let text = "f('\"', \"// no\\\n// no\"); /* a\n*/\n#error don't\n// b";
        assert_eq!(found(text, Language::C), ["/* a\n*/", "// b"]);
    }

    #[test]
    fn a_file_may_end_anywhere() {
        let text = "$\\^é ~s{é\\} \"\"\"\né\"\"\" 'é\\'' /*/ é */ -- é\n% é ?é \"#{é\"\\é";
        for language in [
            Language::Erlang,
            Language::Elixir,
            Language::Ada,
            Language::C,
        ] {
            for (end, _) in text.char_indices() {
                let cut = found(&text[..end], language);
                assert!(
                    cut.iter()
                        .all(|text| text.starts_with(['%', '#', '-', '/']))
                );
            }
        }
    }
}

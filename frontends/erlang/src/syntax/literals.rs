//! The values of literal tokens.

use std::iter::Peekable;
use std::str::Chars;

use deadlock_model::name;

use super::Kind;

/// A longer string is data that no protocol depends on.
const MAX_STRING_BYTES: usize = 4096;

pub(super) fn atom(token: &str) -> Kind {
    match token
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''))
    {
        Some(quoted) => Kind::Atom(unescape(quoted).as_str().into()),
        None => Kind::Atom(name(token)),
    }
}

pub(super) fn variable(token: &str) -> Kind {
    Kind::Var(name(token))
}

pub(super) fn integer(token: &str) -> Kind {
    let number = token.parse().ok().or_else(|| {
        let token = token.replace('_', "");
        let (base, digits) = token.split_once('#').unwrap_or(("10", &token));
        i64::from_str_radix(digits, radix(base)?).ok()
    });
    number.map_or(Kind::Unknown, Kind::Int)
}

pub(super) fn float(token: &str) -> Kind {
    let token = token.replace('_', "");
    token
        .parse()
        .ok()
        .or_else(|| based_float(&token))
        .map_or(Kind::Unknown, Kind::Float)
}

fn based_float(token: &str) -> Option<f64> {
    let mut parts = token.split('#');
    let base = radix(parts.next()?)?;
    let (whole, fraction) = parts.next()?.split_once('.')?;
    let exponent: i32 = parts
        .next()
        .map_or(Some(0), |part| part.get(1..)?.parse().ok())?;
    let digits = i64::from_str_radix(&format!("{whole}{fraction}"), base).ok()?;
    Some(digits as f64 * f64::from(base).powi(exponent.checked_sub(fraction.len() as i32)?))
}

fn radix(base: &str) -> Option<u32> {
    base.parse().ok().filter(|base| (2..=36).contains(base))
}

pub(super) fn character(token: &str) -> Kind {
    let text = unescape(token.get(1..).unwrap_or_default());
    text.chars()
        .next()
        .map_or(Kind::Unknown, |character| Kind::Int(character as i64))
}

pub(super) fn string(token: &str) -> Kind {
    if token.len() > MAX_STRING_BYTES {
        return Kind::Unknown;
    }
    let token = token.replace("\r\n", "\n");
    let (sigil, quoted) = match token.strip_prefix('~') {
        Some(rest) if rest.starts_with(['b', 'B', 's', 'S']) => (Some(&rest[..1]), &rest[1..]),
        Some(rest) => (Some(""), rest),
        None => (None, &token[..]),
    };
    let is_triple = quoted.starts_with("\"\"\"");
    let content = if is_triple {
        dedent(quoted)
    } else {
        let mut inside = quoted.chars();
        inside.next();
        inside.next_back();
        inside.as_str().to_owned()
    };
    let has_escapes = match sigil {
        Some("b" | "s") => true,
        Some("B" | "S") => false,
        _ => !is_triple,
    };
    let text = if has_escapes {
        unescape(&content)
    } else {
        content
    };
    match sigil {
        None | Some("s" | "S") => Kind::Text(text.into()),
        Some(_) => Kind::BinaryText(text.into()),
    }
}

/// The lines between triple quotes, less the indentation of the closing quotes.
fn dedent(quoted: &str) -> String {
    let mut lines = quoted.split('\n');
    lines.next();
    let indentation = lines.next_back().unwrap_or_default().trim_end_matches('"');
    let lines: Vec<_> = lines
        .map(|line| line.strip_prefix(indentation).unwrap_or(line))
        .collect();
    lines.join("\n")
}

fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
    let mut result = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(character) = rest.next() {
        result.push(match character {
            '\\' => escape(&mut rest)
                .and_then(char::from_u32)
                .unwrap_or(char::REPLACEMENT_CHARACTER),
            _ => character,
        });
    }
    result
}

fn escape(rest: &mut Peekable<Chars>) -> Option<u32> {
    if rest.peek()?.is_digit(8) {
        return Some(digits(rest, 8, 3));
    }
    Some(match rest.next()? {
        'x' if rest.next_if_eq(&'{').is_some() => {
            let code = digits(rest, 16, 8);
            rest.next_if_eq(&'}')?;
            code
        }
        'x' => digits(rest, 16, 2),
        '^' if rest.next_if_eq(&'?').is_some() => 127,
        '^' => rest.next()? as u32 % 32,
        'b' => 8,
        'd' => 127,
        'e' => 27,
        'f' => 12,
        'n' => 10,
        'r' => 13,
        's' => 32,
        't' => 9,
        'v' => 11,
        other => other as u32,
    })
}

fn digits(rest: &mut Peekable<Chars>, radix: u32, most: usize) -> u32 {
    std::iter::from_fn(|| rest.next_if(|next| next.is_digit(radix))?.to_digit(radix))
        .take(most)
        .fold(0, |code, digit| code * radix + digit)
}

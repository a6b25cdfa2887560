//! Numbers and escapes.

use super::Form;

pub(super) fn integer(text: &str) -> Form {
    let digits = text.replace('_', "");
    let number = match digits.split_at_checked(2) {
        Some(("0x", rest)) => i64::from_str_radix(rest, 16),
        Some(("0o", rest)) => i64::from_str_radix(rest, 8),
        Some(("0b", rest)) => i64::from_str_radix(rest, 2),
        _ => digits.parse(),
    };
    number.map_or(Form::Unknown, Form::Int)
}

pub(super) fn float(text: &str) -> Form {
    let number = text.replace('_', "").parse::<f64>().ok();
    (number.filter(|number| number.is_finite())).map_or(Form::Unknown, Form::Float)
}

/// Such as `?a`.
pub(super) fn character(text: &str) -> Form {
    let code = match text.strip_prefix("?\\") {
        Some("") | None => text.chars().nth(1),
        Some(escape) => escape.chars().next().map(escaped),
    };
    code.map_or(Form::Unknown, |character| Form::Int(character as i64))
}

fn escaped(letter: char) -> char {
    match letter {
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        'd' => '\x7f',
        'e' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        's' => ' ',
        't' => '\t',
        'v' => '\x0b',
        _ => letter,
    }
}

/// Adds what an escape stands for. `None` for a byte that is no character.
pub(super) fn unescape(escape: &str, text: &mut String) -> Option<()> {
    let mut rest = escape.chars().skip(1);
    let letter = rest.next()?;
    let digits = String::from_iter(rest.filter(char::is_ascii_hexdigit));
    let code = || char::from_u32(u32::from_str_radix(&digits, 16).ok()?);
    match letter {
        '\n' | '\r' => {}
        'x' => text.push(code().filter(char::is_ascii)?),
        'u' => text.push(code()?),
        _ => text.push(escaped(letter)),
    }
    Some(())
}

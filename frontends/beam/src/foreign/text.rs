//! Functions of `string`, `binary` and `unicode` on constants. Text that is not ASCII is left open.

use deadlock_model::Computed::{self, Fails, Gives};
use deadlock_model::Constant::{self, Atom, Bytes, Int, List, Tuple};

use super::built_ins::part;

/// Of a binary, or of a flat list.
pub(super) fn characters(text: &Constant) -> Option<String> {
    let byte = |constant: &Constant| match constant {
        Int(code) => u8::try_from(*code).ok(),
        _ => None,
    };
    let bytes = match text {
        Bytes(bytes) => bytes.clone(),
        List(items) => items.iter().map(byte).collect::<Option<_>>()?,
        _ => return None,
    };
    // To `string`, a carriage return and a line feed are one character.
    String::from_utf8(bytes)
        .ok()
        .filter(|text| text.is_ascii() && !text.contains('\r'))
}

pub(super) fn list_of(text: &str) -> Constant {
    List(text.bytes().map(|byte| Int(byte.into())).collect())
}

fn atom(name: impl ToString) -> Constant {
    Atom(name.to_string().as_str().into())
}

pub(super) fn elixir_string(function: &str, args: &[Constant]) -> Option<Computed> {
    let text = |constant: &Constant| characters(constant).filter(|_| matches!(constant, Bytes(_)));
    let [subject, patterns] = args else {
        return None;
    };
    let patterns = match patterns {
        List(patterns) => patterns.iter().map(text).collect::<Option<_>>()?,
        pattern => vec![text(pattern)?],
    };
    let test: fn(&str, &str) -> bool = match function {
        "starts_with?" => |text, part| text.starts_with(part),
        "ends_with?" => |text, part| text.ends_with(part),
        "contains?" => |text, part| text.contains(part),
        _ => return None,
    };
    let subject = text(subject)?;
    Some(Gives(atom(
        patterns.iter().any(|part| test(&subject, part)),
    )))
}

pub(super) fn string(function: &str, args: &[Constant]) -> Option<Computed> {
    if let ("join", [List(parts), separator @ List(_)]) = (function, args) {
        let parts = parts
            .iter()
            .map(|constant| characters(constant).filter(|_| matches!(constant, List(_))));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        return Some(Gives(list_of(&parts.join(&characters(separator)?))));
    }
    let (first, rest) = args.split_first()?;
    let (text, is_list) = (characters(first)?, matches!(first, List(_)));
    let like = |text: &str| {
        if is_list {
            list_of(text)
        } else {
            Bytes(text.into())
        }
    };
    let words = |separators: &Constant| {
        let separators = characters(separators).filter(|_| matches!(separators, List(_)))?;
        let words = text.split(|character| separators.contains(character));
        Some(List(
            words.filter(|word| !word.is_empty()).map(like).collect(),
        ))
    };
    let is_blank = |character: char| character.is_ascii_whitespace() || character == '\x0b';
    let pattern =
        |constant: &Constant| characters(constant).filter(|character| !character.is_empty());
    Some(Gives(match (function, rest) {
        ("to_upper" | "to_lower" | "len" | "strip", []) | ("tokens", [_]) if !is_list => {
            return Some(Fails);
        }
        ("uppercase" | "to_upper", []) => like(&text.to_ascii_uppercase()),
        ("lowercase" | "casefold" | "to_lower", []) => like(&text.to_ascii_lowercase()),
        ("length" | "len", []) => Int(text.len() as i64),
        ("is_empty", []) => atom(text.is_empty()),
        ("reverse", []) => list_of(&String::from_iter(text.chars().rev())),
        ("strip", []) => like(text.trim_matches(' ')),
        ("trim", []) => like(text.trim_matches(is_blank)),
        ("trim", [Atom(side)]) => like(match side.as_str() {
            "leading" => text.trim_start_matches(is_blank),
            "trailing" => text.trim_end_matches(is_blank),
            "both" => text.trim_matches(is_blank),
            _ => return None,
        }),
        ("equal", [other]) => atom(text == characters(other)?),
        ("concat", [other @ List(_)]) if is_list => list_of(&(text.clone() + &characters(other)?)),
        ("tokens" | "lexemes", [separators]) => words(separators)?,
        ("prefix", [start]) => text
            .strip_prefix(&characters(start)?)
            .map_or_else(|| atom("nomatch"), like),
        ("find", [part]) => text
            .find(&pattern(part)?)
            .map_or_else(|| atom("nomatch"), |at| like(&text[at..])),
        ("split", [at]) => List(text.splitn(2, &pattern(at)?).map(like).collect()),
        ("split", [at, Atom(which)]) if *which == "all" => {
            List(text.split(&pattern(at)?).map(like).collect())
        }
        ("to_integer", []) => {
            let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
            let rest = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
            Tuple(match rest.len() < unsigned.len() {
                true => vec![
                    Int(text[..text.len() - rest.len()].parse().ok()?),
                    like(rest),
                ],
                false => vec![atom("error"), atom("no_integer")],
            })
        }
        _ => return None,
    }))
}

pub(super) fn binary(function: &str, args: &[Constant]) -> Option<Computed> {
    let [whole @ Bytes(bytes), rest @ ..] = args else {
        return None;
    };
    let byte = |byte: Option<&u8>| byte.map(|own| Int((*own).into()));
    let split = |at: &Constant, count: usize| {
        let (text, at) = (
            characters(whole)?,
            characters(at).filter(|character| !character.is_empty())?,
        );
        Some(List(
            text.splitn(count, &at)
                .map(|text| Bytes(text.into()))
                .collect(),
        ))
    };
    let result = match (function, rest) {
        ("copy", []) => Some(whole.clone()),
        ("first", []) => byte(bytes.first()),
        ("last", []) => byte(bytes.last()),
        ("at", [Int(index)]) => byte(
            usize::try_from(*index)
                .ok()
                .and_then(|number| bytes.get(number)),
        ),
        ("part", [Int(start), Int(length)]) => part(bytes, *start, *length),
        ("split", [at @ Bytes(_)]) => Some(split(at, 2)?),
        ("split", [at @ Bytes(_), List(options)]) if *options == [atom("global")] => {
            Some(split(at, usize::MAX)?)
        }
        _ => return None,
    };
    Some(result.map_or(Fails, Gives))
}

pub(super) fn unicode(function: &str, args: &[Constant]) -> Option<Computed> {
    Some(Gives(match (function, args) {
        ("characters_to_binary", [text]) => Bytes(characters(text)?.into()),
        ("characters_to_list", [text]) => list_of(&characters(text)?),
        _ => return None,
    }))
}

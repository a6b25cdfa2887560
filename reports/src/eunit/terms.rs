//! Values as Erlang source. All of it is ASCII, so no name can end a quote or a line.

use deadlock_analyzer::test_plan::Sample;

/// What a search calls the node that it runs.
const OWN_NODE: &str = "local@host";
const RESERVED: &str = "after and andalso band begin bnot bor bsl bsr bxor case catch cond div else \
    end fun if let maybe not of or orelse receive rem try when xor";

pub(super) fn atom(name: &str) -> String {
    let is_bare = name.starts_with(|character: char| character.is_ascii_lowercase())
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_')
        && RESERVED.split_whitespace().all(|text| text != name);
    match is_bare {
        true => name.into(),
        false => quoted(name.chars(), '\''),
    }
}

pub(super) fn quoted(text: impl Iterator<Item = char>, quote: char) -> String {
    let escaped = text.map(|character| match character {
        _ if character == quote || character == '\\' => format!("\\{character}"),
        ' '..='~' => character.into(),
        _ => format!("\\x{{{:x}}}", u32::from(character)),
    });
    format!("{quote}{}{quote}", String::from_iter(escaped))
}

/// `roles` are the atoms that stand for them.
pub(super) fn term(sample: &Sample, roles: &[String]) -> String {
    match sample {
        Sample::Atom(name) if name == OWN_NODE => "node()".into(),
        Sample::Atom(name) => atom(name),
        Sample::Int(number) => number.to_string(),
        Sample::Float(number) => format!("{number:.16e}"),
        Sample::Bytes(bytes) => {
            format!(
                "<<{}>>",
                quoted(bytes.iter().map(|byte| char::from(*byte)), '"')
            )
        }
        Sample::Tuple(parts) => format!("{{{}}}", terms(parts, roles)),
        Sample::List(items) => format!("[{}]", terms(items, roles)),
        Sample::Map(entries) => {
            let entry =
                |pair: &(_, _)| format!("{} => {}", term(&pair.0, roles), term(&pair.1, roles));
            format!(
                "#{{{}}}",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        Sample::Process(role) => format!("pid({})", roles[*role]),
        Sample::Any(sample) => term(sample, roles),
        Sample::Bystander => "bystander()".into(),
        Sample::NewReference | Sample::Private(_) => "make_ref()".into(),
        Sample::Function(arity) => {
            format!(
                "fun({}) -> ok end",
                vec!["_"; arity.unwrap_or(0)].join(", ")
            )
        }
    }
}

pub(super) fn terms(samples: &[Sample], roles: &[String]) -> String {
    Vec::from_iter(samples.iter().map(|sample| term(sample, roles))).join(", ")
}

//! The functions of the standard library that are computed at compile time.

use std::borrow::Cow;

use deadlock_model::plain_name;

use super::matching::{equal, is_code, is_known, is_truthy};
use crate::syntax::{Ast, Form};

/// The longest range that is gone through.
const MAX_RANGE: i64 = 1000;

/// They give the same at run time, so a call of theirs that is not computed here is left to the models.
const TIMELESS_MODULES: &str = "Elixir.Keyword Elixir.Map Elixir.MapSet dict gb_sets gb_trees \
    maps orddict ordsets queue sets";

/// Whether its macros only give a value.
pub(crate) fn is_standard(module: &str) -> bool {
    let modules = [
        "Application",
        "Bitwise",
        "Integer",
        "Kernel",
        "Logger",
        "Record",
    ];
    modules.contains(&plain_name(module))
}

/// What a new value is charged, so that none can double for free.
pub(super) fn cost(value: &Ast) -> u32 {
    match &value.form {
        Form::Text(text) => text.len() as u32 / 8,
        _ => value.children().len() as u32,
    }
}

pub(super) fn to_string(value: &Ast) -> Option<String> {
    match &value.form {
        Form::Atom(name) if *name == "nil" => Some(String::new()),
        Form::Atom(name) => Some(name.to_string()),
        Form::Int(number) => Some(number.to_string()),
        Form::Text(text) | Form::Charlist(text) => Some(text.to_string()),
        _ => None,
    }
}

/// Those of a list, a map or a range.
pub(super) fn elements(value: &Ast) -> Option<Cow<'_, [Ast]>> {
    match (&value.form, value.children()) {
        (Form::Map, pairs) => Some(pairs.into()),
        (Form::Charlist(_), _) => Some(value.spelled_out().children().to_vec().into()),
        (Form::Unknown, [range]) => {
            let (first, last) = range.operands_of("..")?;
            let (first, last) = (first.int()?, last.int()?);
            let is_short = (0..MAX_RANGE).contains(&last.checked_sub(first)?);
            is_short.then(|| {
                (first..=last)
                    .map(|number| value.with(Form::Int(number), []))
                    .collect()
            })
        }
        _ => value.items().map(Cow::from),
    }
}

fn contains(items: &[Ast], wanted: &Ast) -> Option<bool> {
    (items.iter()).try_fold(false, |found, node| Some(found || equal(node, wanted)?))
}

pub(super) fn call(module: &str, name: &str, values: &[Ast], here: &Ast) -> Option<Ast> {
    let int = |number: Option<i64>| Some(here.with(Form::Int(number?), []));
    let list = |items: Vec<Ast>| Some(here.with(Form::List, items));
    let text = |text: String| Some(here.with(Form::Text(text.into()), []));
    let at_run_time = |name: &str| {
        let call = here.remote_here(module, name, values.iter().cloned());
        Some(here.with(Form::Unknown, [call]))
    };
    match (plain_name(module), name, values) {
        ("Kernel", ..) => kernel(name, values, here),
        ("Bitwise", ..) => int(bitwise(
            crate::kernel::in_erlang(module, (name.into(), values.len() as u32))?,
            values,
        )),
        ("Access" | "Keyword" | "Map", _, [pairs, rest @ ..])
            if let Some(value) = keyed(name, pairs, rest, here) =>
        {
            Some(value)
        }
        ("Macro", "escape", [value, ..]) if !value.any(&|node| is_known(node) && is_code(node)) => {
            Some(value.clone())
        }
        ("Code", "ensure_loaded?", [_]) => Some(here.atom_here("true")),
        ("Atom" | "Integer", "to_string", [value]) => text(to_string(value)?),
        ("String", "upcase", [value]) => text(to_string(value)?.to_uppercase()),
        ("String", "downcase", [value]) => text(to_string(value)?.to_lowercase()),
        ("String", "to_atom" | "to_existing_atom", [value]) => {
            Some(here.atom_here(&*to_string(value)?))
        }
        ("Module", "concat", parts) => {
            let parts = if let [only] = parts {
                only.items()?
            } else {
                parts
            };
            let mut whole = String::from("Elixir");
            for part in parts.iter().filter(|part| !part.is_atom("nil")) {
                whole = format!("{whole}.{}", plain_name(&to_string(part)?));
            }
            Some(here.atom_here(&*whole))
        }
        ("List", "wrap", [value]) if is_known(value) => match value.form {
            Form::List | Form::Charlist(_) => Some(value.clone()),
            _ => list(Vec::from_iter(
                (!value.is_atom("nil")).then(|| value.clone()),
            )),
        },
        ("Enum", "to_list", [all]) => list(elements(all)?.into()),
        ("Enum", "reverse", [all]) => list(elements(all)?.iter().rev().cloned().collect()),
        ("Enum", "count", [all]) => int(Some(elements(all)?.len() as i64)),
        ("Enum", "with_index", [all]) => {
            let numbered = |(index, node): (i64, &Ast)| {
                here.with(Form::Tuple, [node.clone(), here.with(Form::Int(index), [])])
            };
            list((0..).zip(elements(all)?.iter()).map(numbered).collect())
        }
        ("timer", "seconds", [count]) => int(count.int()?.checked_mul(1000)),
        ("timer", "minutes", [count]) => int(count.int()?.checked_mul(60_000)),
        ("timer", "hours", [count]) => int(count.int()?.checked_mul(3_600_000)),
        ("Application", "compile_env" | "get_env", _) => at_run_time("get_env"),
        ("Application", "compile_env!" | "fetch_env!", _) => at_run_time("fetch_env!"),
        _ if TIMELESS_MODULES
            .split_whitespace()
            .any(|text| text == module) =>
        {
            at_run_time(name)
        }
        _ => None,
    }
}

/// By its name in Erlang. A result that passes 64 bits is not computed.
fn bitwise(name: &str, values: &[Ast]) -> Option<i64> {
    let (a, b) = (values.first()?.int()?, values.last()?.int()?);
    match (name, values.len()) {
        ("bnot", 1) => Some(!a),
        ("band", 2) => Some(a & b),
        ("bor", 2) => Some(a | b),
        ("bxor", 2) => Some(a ^ b),
        ("bsl", 2) => a.checked_mul(2_i64.checked_pow(b.try_into().ok()?)?),
        ("bsr", 2) => a.checked_shr(b.try_into().ok()?),
        _ => None,
    }
}

fn kernel(name: &str, values: &[Ast], here: &Ast) -> Option<Ast> {
    let truth = |holds: bool| Some(here.atom_here(if holds { "true" } else { "false" }));
    let int = |number: Option<i64>| Some(here.with(Form::Int(number?), []));
    match (name, values) {
        ("..", [_, _]) => Some(here.with(Form::Unknown, [here.call_here(name, values.to_vec())])),
        _ if !values.iter().all(is_known) => None,
        ("!" | "not", [value]) => truth(!is_truthy(value)?),
        ("==" | "===", [a, b]) => truth(equal(a, b)?),
        ("!=" | "!==", [a, b]) => truth(!equal(a, b)?),
        ("in", [value, all]) => truth(contains(&elements(all)?, value)?),
        ("<", [a, b]) => truth(a.int()? < b.int()?),
        (">", [a, b]) => truth(a.int()? > b.int()?),
        ("<=", [a, b]) => truth(a.int()? <= b.int()?),
        (">=", [a, b]) => truth(a.int()? >= b.int()?),
        ("+", [a, b]) => int(a.int()?.checked_add(b.int()?)),
        ("-", [a, b]) => int(a.int()?.checked_sub(b.int()?)),
        ("*", [a, b]) => int(a.int()?.checked_mul(b.int()?)),
        ("div", [a, b]) => int(a.int()?.checked_div(b.int()?)),
        ("rem", [a, b]) => int(a.int()?.checked_rem(b.int()?)),
        ("**", [a, b]) => int(a.int()?.checked_pow(b.int()?.try_into().ok()?)),
        ("length", [list]) => int(Some(list.items()?.len() as i64)),
        ("++", [a, b]) => Some(here.with(Form::List, [a.items()?, b.items()?].concat())),
        ("--", [a, b]) => {
            let mut left = a.items()?.to_vec();
            for unwanted in b.items()?.get(..b.items()?.len().min(MAX_RANGE as usize))? {
                let answers: Option<Vec<_>> =
                    left.iter().map(|node| equal(node, unwanted)).collect();
                if let Some(position) = answers?.iter().position(|answer| *answer) {
                    left.remove(position);
                }
            }
            (b.items()?.len() <= MAX_RANGE as usize).then(|| here.with(Form::List, left))
        }
        ("<>", [a, b]) => Some(here.with(Form::Text((to_string(a)? + &to_string(b)?).into()), [])),
        ("to_string", [value]) => Some(here.with(Form::Text(to_string(value)?.into()), [])),
        ("is_nil", [value]) => truth(value.is_atom("nil")),
        ("is_atom", [value]) => truth(value.atom().is_some()),
        ("is_boolean", [value]) => truth(value.is_atom("true") || value.is_atom("false")),
        ("is_integer", [value]) => truth(value.int().is_some()),
        ("is_binary", [value]) => truth(matches!(value.form, Form::Text(_))),
        ("is_list", [value]) => truth(matches!(value.form, Form::List | Form::Charlist(_))),
        _ => None,
    }
}

/// The functions that keyword lists and maps share, where all keys are atoms.
fn keyed(name: &str, pairs: &Ast, rest: &[Ast], here: &Ast) -> Option<Ast> {
    let is_plain = |node: &Ast| {
        matches!(node.form, Form::List | Form::Map)
            && node.keywords().count() == node.children().len()
    };
    if !is_plain(pairs) {
        return None;
    }
    let found = |key: &Ast| Some(pairs.keyword(&key.atom()?).cloned());
    let or_default = |key, default: &[Ast]| {
        let default = default.first().cloned();
        Some(
            found(key)?
                .or(default)
                .unwrap_or_else(|| here.atom_here("nil")),
        )
    };
    let kept = |keys: &[Ast], is_wanted: bool| {
        let mut left = Vec::new();
        for child in pairs.children() {
            left.extend((contains(keys, child.pair()?.0)? == is_wanted).then(|| child.clone()));
        }
        Some(left)
    };
    let rebuilt = |entries: Vec<Ast>| Some(here.with(pairs.form.clone(), entries));
    let keys =
        |node: &Ast| Vec::from_iter(node.keywords().map(|keyword| here.atom_here(keyword.0)));
    match (name, rest) {
        ("get", [key, default @ ..]) => or_default(key, default),
        ("fetch!", [key]) => found(key)?,
        ("fetch", [key]) => Some(match found(key)? {
            Some(value) => here.with(Form::Tuple, [here.atom_here("ok"), value]),
            None => here.atom_here("error"),
        }),
        ("has_key?", [key]) => Some(here.atom_here(&*found(key)?.is_some().to_string())),
        ("keys", []) => Some(here.with(Form::List, keys(pairs))),
        ("values", []) => Some(here.with(
            Form::List,
            pairs.keywords().map(|keyword| keyword.1.clone()),
        )),
        ("pop" | "pop!", [key, default @ ..]) => {
            let others = rebuilt(kept(&rest[..1], false)?)?;
            Some(here.with(Form::Tuple, [or_default(key, default)?, others]))
        }
        ("delete", [_]) => rebuilt(kept(rest, false)?),
        ("drop" | "take", [keys]) => rebuilt(kept(keys.items()?, name == "take")?),
        ("put_new", [key, _]) if found(key)?.is_some() => Some(pairs.clone()),
        ("put" | "put_new", [_, _]) => {
            let new = here.with(Form::Tuple, rest.to_vec());
            rebuilt([vec![new], kept(&rest[..1], false)?].concat())
        }
        ("merge", [other]) if is_plain(other) => {
            rebuilt([&kept(&keys(other), false)?, other.children()].concat())
        }
        _ => None,
    }
}

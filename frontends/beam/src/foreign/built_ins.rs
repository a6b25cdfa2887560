//! Functions of `erlang` and `math` on constants. `None` leaves a call open.

use deadlock_model::Computed::{self, Fails, Gives, Succeeds};
use deadlock_model::Constant::{self, Bytes, Float, Int, List, Tuple, Unknown};

use super::text::{characters, list_of};

/// Every integer up to this size is a float too.
const EXACT: f64 = (1_u64 << 53) as f64;

fn number(constant: &Constant) -> Option<f64> {
    match *constant {
        Int(number) => Some(number as f64),
        Float(number) => Some(number),
        _ => None,
    }
}

fn or_fails(result: Option<Constant>) -> Computed {
    result.map_or(Fails, Gives)
}

pub(super) fn erlang(function: &str, args: &[Constant]) -> Option<Computed> {
    if args.contains(&Unknown) {
        return None;
    }
    let whole = |round: fn(f64) -> f64, number: f64| {
        (number.abs() < EXACT).then(|| Gives(Int(round(number) as i64)))
    };
    let position = |index: i64| usize::try_from(index).ok()?.checked_sub(1);
    Some(match (function, args) {
        ("abs", [Int(number)]) => Gives(Int(number.checked_abs()?)),
        ("abs", [Float(number)]) => Gives(Float(number.abs())),
        ("ceil" | "floor" | "round" | "trunc", [Int(number)]) => Gives(Int(*number)),
        ("ceil", [Float(number)]) => whole(f64::ceil, *number)?,
        ("floor", [Float(number)]) => whole(f64::floor, *number)?,
        ("round", [Float(number)]) => whole(f64::round, *number)?,
        ("trunc", [Float(number)]) => whole(f64::trunc, *number)?,
        ("float", [value]) => or_fails(number(value).map(Float)),
        ("size", [Tuple(parts)]) => Gives(Int(parts.len() as i64)),
        ("size", [Bytes(bytes)]) => Gives(Int(bytes.len() as i64)),
        ("abs" | "ceil" | "floor" | "round" | "size" | "trunc", [_]) => Fails,
        ("binary_part", [Bytes(bytes), Int(start), Int(length)]) => {
            or_fails(part(bytes, *start, *length))
        }
        ("binary_part", [bytes, Tuple(range)]) if range.len() == 2 => erlang(
            function,
            &[bytes.clone(), range[0].clone(), range[1].clone()],
        )?,
        ("split_binary", [Bytes(bytes), Int(at)]) => {
            let halves = usize::try_from(*at)
                .ok()
                .and_then(|at| bytes.split_at_checked(at));
            or_fails(halves.map(|(a, b)| Tuple(vec![Bytes(a.into()), Bytes(b.into())])))
        }
        ("delete_element", [Int(index), Tuple(parts)]) => or_fails(
            position(*index)
                .and_then(|at| Some(Tuple([parts.get(..at)?, parts.get(at + 1..)?].concat()))),
        ),
        ("insert_element", [Int(index), Tuple(parts), new]) => {
            or_fails(position(*index).and_then(|at| {
                Some(Tuple(
                    [
                        parts.get(..at)?,
                        std::slice::from_ref(new),
                        parts.get(at..)?,
                    ]
                    .concat(),
                ))
            }))
        }
        ("iolist_size", [data @ (List(_) | Bytes(_))]) => or_fails(io_size(data)?.map(Int)),
        ("iolist_size", [_]) => Fails,
        ("list_to_integer", [text @ List(_), Int(base)])
        | ("binary_to_integer", [text @ Bytes(_), Int(base)]) => {
            integer(&characters(text)?, *base)?
        }
        ("integer_to_list", [Int(number), Int(base)]) => {
            or_fails(digits(*number, *base).map(|digit| list_of(&digit)))
        }
        ("integer_to_binary", [Int(number), Int(base)]) => {
            or_fails(digits(*number, *base).map(|digit| Bytes(digit.into())))
        }
        ("list_to_float", [text @ List(_)]) | ("binary_to_float", [text @ Bytes(_)]) => {
            float(&characters(text)?)?
        }
        ("binary_to_term", [Bytes(bytes), ..]) if bytes.len() < 2 || bytes[0] != 131 => Fails,
        ("float_to_binary" | "float_to_list", [Float(_)])
        | ("external_size" | "phash2" | "term_to_binary", [_])
        | ("phash2", [_, Int(1..=0x1_0000_0000)])
        | ("crc32" | "md5", [Bytes(_)])
        | ("pid_to_list", [Constant::Process]) => Succeeds,
        _ => return None,
    })
}

pub(super) fn part(bytes: &[u8], start: i64, length: i64) -> Option<Constant> {
    let ends = [start, start.checked_add(length)?].map(|number| usize::try_from(number).ok());
    let (a, b) = (ends[0]?, ends[1]?);
    Some(Bytes(bytes.get(a.min(b)..a.max(b))?.into()))
}

/// The outer `None` is for data that is partly unknown, and the inner for what is no data.
fn io_size(data: &Constant) -> Option<Option<i64>> {
    Some(match data {
        Int(0..=255) => Some(1),
        Bytes(bytes) => Some(bytes.len() as i64),
        List(parts) => parts
            .iter()
            .map(io_size)
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .sum(),
        Unknown => return None,
        _ => None,
    })
}

fn integer(text: &str, base: i64) -> Option<Computed> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    if !(2..=36).contains(&base) {
        return Some(Fails);
    }
    match i64::from_str_radix(text, base as u32) {
        Ok(number) => Some(Gives(Int(number))),
        Err(error) => (!matches!(error.kind(), PosOverflow | NegOverflow)).then_some(Fails),
    }
}

fn digits(number: i64, base: i64) -> Option<String> {
    let base = u32::try_from(base)
        .ok()
        .filter(|number| (2..=36).contains(number))?;
    let next = |rest: &u64| Some(rest / u64::from(base)).filter(|number| *number > 0);
    let rests = std::iter::successors(Some(number.unsigned_abs()), next);
    let digits = rests.filter_map(|rest| char::from_digit((rest % u64::from(base)) as u32, base));
    let reversed = Vec::from_iter(digits.chain((number < 0).then_some('-')));
    Some(String::from_iter(reversed.iter().rev()).to_ascii_uppercase())
}

/// Erlang wants digits on both sides of the point. It also takes a comma, which is left open.
fn float(text: &str) -> Option<Computed> {
    let is_digit = |character: char| character.is_ascii_digit();
    let has_digits =
        |(whole, rest): (&str, &str)| whole.ends_with(is_digit) && rest.starts_with(is_digit);
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    let number = number.filter(|_| text.split_once('.').is_some_and(has_digits));
    (!text.contains(',')).then(|| or_fails(number.map(Float)))
}

pub(super) fn math(function: &str, args: &[Constant]) -> Option<Computed> {
    if args.contains(&Unknown) {
        return None;
    }
    let Some(numbers) = args.iter().map(number).collect::<Option<Vec<_>>>() else {
        return Some(Fails);
    };
    let result = match (function, &numbers[..]) {
        ("pi", []) => std::f64::consts::PI,
        ("ceil", [x]) => x.ceil(),
        ("floor", [x]) => x.floor(),
        ("sqrt", [x]) => x.sqrt(),
        ("exp", [x]) => x.exp(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("acos", [x]) => x.acos(),
        ("asin", [x]) => x.asin(),
        ("fmod", [x, y]) => x % y,
        ("pow", [x, y]) => x.powf(*y),
        _ => return None,
    };
    Some(or_fails(result.is_finite().then_some(Float(result))))
}

//! Whether the arguments of `io_lib:format/2` fit its format.

use deadlock_model::Computed::{self, Fails, Succeeds};
use deadlock_model::Constant::{self, Atom, Bytes, Float, Int, List, Unknown};

pub(super) fn check(format: &Constant, args: &Constant) -> Option<Computed> {
    let letter = |constant: &Constant| match constant {
        Int(code) => char::from_u32(u32::try_from(*code).ok()?),
        _ => None,
    };
    let format: String = match format {
        Atom(name) => name.to_string(),
        Bytes(bytes) => String::from_utf8_lossy(bytes).into(),
        List(items) => items.iter().map(letter).collect::<Option<_>>()?,
        _ => return None,
    };
    let args = match args {
        List(args) => args,
        Unknown => return None,
        _ => return Some(Fails),
    };
    Some(if fits(&format, args).is_some() {
        Succeeds
    } else {
        Fails
    })
}

fn fits(format: &str, args: &[Constant]) -> Option<()> {
    let (mut letters, mut args) = (format.chars(), args.iter());
    while letters.any(|character| character == '~') {
        let mut dots = 0;
        let control = loop {
            let letter = letters.next()?;
            // The character after the second dot pads the field, whatever it is.
            let is_padding = dots == 2;
            dots += u32::from(letter == '.' || is_padding);
            match letter {
                '*' | 'K' if !is_padding || letter == '*' => drop(args.next()?),
                _ if is_padding || letter.is_ascii_digit() || ".-tlk".contains(letter) => {}
                _ => break letter,
            }
        };
        let mut take = |suits: fn(&Constant) -> bool| {
            args.next()
                .filter(|constant| **constant == Unknown || suits(constant))
        };
        let is_integer = |constant: &Constant| matches!(constant, Int(_));
        match control {
            '~' | 'n' => continue,
            'i' | 'p' | 'w' => take(|_| true)?,
            'P' | 'W' => take(|_| true).and(take(is_integer))?,
            's' => take(|constant| {
                matches!(constant, Atom(_) | Bytes(_))
                    || matches!(constant, List(_) if is_text(constant))
            })?,
            'e' | 'f' | 'g' => take(|constant| matches!(constant, Float(_)))?,
            'b' | 'B' | 'c' | '#' | '+' => take(is_integer)?,
            'x' | 'X' => take(is_integer).and(take(|_| true))?,
            _ => return None,
        };
    }
    args.next().is_none().then_some(())
}

fn is_text(constant: &Constant) -> bool {
    match constant {
        List(parts) => parts.iter().all(is_text),
        _ => matches!(constant, Int(0..) | Bytes(_) | Unknown),
    }
}

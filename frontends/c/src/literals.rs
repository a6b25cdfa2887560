//! The values of number, character and string tokens.

use crate::types::Integer;

pub(crate) fn integer(text: &str) -> Result<(i64, Integer), &'static str> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        return Err("floating-point numbers are not supported");
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| "this is not a valid integer")?;
    let (is_unsigned, is_long) = (suffix.contains('u'), suffix.contains('l'));
    let suits = |ty: &Integer| {
        let is_allowed = if ty.signed {
            !is_unsigned
        } else {
            is_unsigned || radix != 10
        };
        is_allowed && (ty.bits == 64 || !is_long) && value >> (ty.bits - u8::from(ty.signed)) == 0
    };
    let candidates = [Integer::INT, Integer::UNSIGNED, Integer::LONG];
    let ty = candidates.into_iter().find(suits);
    Ok((value.cast_signed(), ty.unwrap_or(Integer::SIZE)))
}

pub(crate) fn character(text: &str) -> Result<i64, &'static str> {
    match bytes(text)[..] {
        [byte] => Ok(byte.cast_signed().into()),
        _ => Err("a character constant must be one byte"),
    }
}

/// What is between the quotes, with its escapes resolved.
pub(crate) fn bytes(quoted: &str) -> Vec<u8> {
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    let mut bytes = Vec::new();
    let number = |digits: &[u8], radix: u32, most: usize| {
        let values = digits
            .iter()
            .take(most)
            .map_while(|digit| char::from(*digit).to_digit(radix));
        values.fold((0_u8, 0), |(value, length), digit| {
            (
                value.wrapping_mul(radix as u8).wrapping_add(digit as u8),
                length + 1,
            )
        })
    };
    loop {
        let (byte, length) = match rest {
            [] => return bytes,
            [b'\\', b'x', digits @ ..] => {
                let (value, length) = number(digits, 16, usize::MAX);
                (value, length + 2)
            }
            [b'\\', b'0'..=b'7', ..] => {
                let (value, length) = number(&rest[1..], 8, 3);
                (value, length + 1)
            }
            [b'\\', letter, ..] => {
                let control = b"abtnvfr".iter().position(|byte| byte == letter);
                (control.map_or(*letter, |index| 7 + index as u8), 2)
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

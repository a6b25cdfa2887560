//! The bit syntax. The model follows whole bytes, and leaves other encodings unknown.

use deadlock_model::{Expr, Literal, Pattern, Prim, Segment, SegmentKind};

use super::Lowerer;
use super::build::{int, opaque, prim};
use crate::tree::{Kind, Node};

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Int,
    Bytes,
    Utf8,
    Other,
}

struct Format<'n> {
    value: &'n Node,
    encoding: Encoding,
    size: Option<&'n Node>,
    unit: i64,
}

impl<'n> Format<'n> {
    fn of(segment: &'n Node) -> Self {
        let mut value = segment.children.first().unwrap_or(segment);
        let mut size = segment
            .child(&Kind::Size)
            .and_then(|size| size.children.first());
        let mut specifiers: Vec<_> = segment
            .child(&Kind::Types)
            .into_iter()
            .flat_map(|types| &types.children)
            .collect();
        // In the body of a macro, `Value:Size/Type-Type` was read as arithmetic on a remote name.
        let mut rest = value;
        let mut trailing = Vec::new();
        while let Some((left, right)) = operands(rest, &Kind::Operator("-".into())) {
            trailing.push(right);
            rest = left;
        }
        if let Some((left, first)) = operands(rest, &Kind::Operator("/".into())) {
            specifiers.push(first);
            specifiers.append(&mut trailing);
            value = left;
        }
        if let Some((left, right)) = operands(value, &Kind::Remote) {
            (value, size) = (left, Some(right));
        }
        Self::new(value, size, &specifiers)
    }

    fn new(value: &'n Node, size: Option<&'n Node>, specifiers: &[&Node]) -> Self {
        let (mut encoding, mut unit, mut default_unit) = (Encoding::Int, None, 1);
        for specifier in specifiers {
            match specifier.atom().as_deref() {
                Some("binary" | "bytes") => (encoding, default_unit) = (Encoding::Bytes, 8),
                Some("bitstring" | "bits") => encoding = Encoding::Bytes,
                Some("utf8") => encoding = Encoding::Utf8,
                Some("integer" | "unsigned" | "big") => {}
                None if matches!(specifier.kind, Kind::Unit | Kind::Remote) => {
                    unit = specifier.children.last().and_then(Node::count);
                }
                _ => encoding = Encoding::Other,
            }
        }
        Self {
            value,
            encoding,
            size,
            unit: unit.map_or(default_unit, i64::from),
        }
    }

    fn constant(&self) -> Option<Vec<u8>> {
        if self.size.is_some() {
            return None;
        }
        match (&self.value.kind, self.encoding) {
            (Kind::BinaryText(text), _) => Some(text.as_bytes().into()),
            (Kind::Int(number), Encoding::Int) => Some(vec![*number as u8]),
            (Kind::Int(_), Encoding::Utf8) => {
                Some(char::from_u32(self.value.count()?)?.to_string().into())
            }
            (_, Encoding::Int) => Some(self.value.text()?.chars().map(|code| code as u8).collect()),
            (_, Encoding::Utf8) => Some(self.value.text()?.into()),
            _ => None,
        }
    }
}

fn operands<'n>(node: &'n Node, operator: &Kind) -> Option<(&'n Node, &'n Node)> {
    match &node.children[..] {
        [left, right] if !node.parenthesized && node.kind == *operator => Some((left, right)),
        _ => None,
    }
}

fn bytes(content: Vec<u8>) -> Expr {
    Expr::Literal(Literal::Bytes(content.into()))
}

fn constant(formats: &[Format]) -> Option<Expr> {
    let parts: Option<Vec<_>> = formats.iter().map(Format::constant).collect();
    Some(bytes(parts?.concat()))
}

fn scaled(size: Expr, unit: i64) -> Expr {
    match size {
        _ if unit == 1 => size,
        Expr::Literal(Literal::Int(count)) => int(count.saturating_mul(unit)),
        _ => prim(Prim::Multiply, [size, int(unit)]),
    }
}

impl Lowerer<'_> {
    pub(super) fn binary(&mut self, segments: &[Node]) -> Expr {
        let formats: Vec<_> = segments.iter().map(Format::of).collect();
        constant(&formats).unwrap_or_else(|| {
            Expr::Prim(
                Prim::BytesConcat,
                formats.iter().map(|format| self.segment(format)).collect(),
            )
        })
    }

    fn segment(&mut self, format: &Format) -> Expr {
        if let Some(content) = format.constant() {
            return bytes(content);
        }
        let value = self.value(format.value);
        let bits = format
            .size
            .map(|size| scaled(self.value(size), format.unit));
        match (format.encoding, bits) {
            (Encoding::Int, bits) => prim(Prim::IntToBytes, [value, bits.unwrap_or(int(8))]),
            (Encoding::Bytes, None) => value,
            (_, bits) => opaque("segment", [value].into_iter().chain(bits).collect()),
        }
    }

    pub(super) fn binary_pattern(&mut self, segments: &[Node], shadowed: usize) -> Pattern {
        let formats: Vec<_> = segments.iter().map(Format::of).collect();
        match constant(&formats) {
            Some(whole) => Pattern::Equal(whole),
            None => Pattern::Bytes(self.segment_patterns(segments, shadowed).into()),
        }
    }

    pub(super) fn segment_patterns(&mut self, segments: &[Node], shadowed: usize) -> Vec<Segment> {
        let segment = |format: Format| {
            if let Some(content) = format.constant() {
                let bits = Some(int(content.len() as i64 * 8));
                return Segment {
                    kind: SegmentKind::Bytes,
                    bits,
                    pattern: Pattern::Equal(bytes(content)),
                };
            }
            let bits = format.size.map(|size| scaled(self.test(size), format.unit));
            let (kind, bits) = match format.encoding {
                Encoding::Int => (SegmentKind::Int, bits.or(Some(int(8)))),
                Encoding::Bytes => (SegmentKind::Bytes, bits),
                Encoding::Utf8 | Encoding::Other => (SegmentKind::Other, bits.or(Some(int(8)))),
            };
            Segment {
                kind,
                bits,
                pattern: self.pattern(format.value, shadowed),
            }
        };
        segments.iter().map(Format::of).map(segment).collect()
    }
}

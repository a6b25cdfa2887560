//! The values of static expressions, which need no storage and no code.

use deadlock_model::{Literal, name};

use super::{Meaning, Names, ObjectId, Placed, Role, Shape, Target, TypeId, Want};
use crate::bounds::MAX_TEXT;
use crate::syntax::{Kind, Node};

pub(crate) fn boolean(truth: bool) -> Literal {
    Literal::Atom(name(if truth { "true" } else { "false" }))
}

/// `None` if it does not fit.
fn number(text: &str) -> Option<Literal> {
    let text = text.replace('_', "").to_ascii_lowercase();
    if text.contains('.') {
        return text.parse().ok().map(Literal::Float);
    }
    let (base, digits, exponent) = match text.split('#').collect::<Vec<_>>()[..] {
        [base, digits, exponent] => (
            base.parse().ok().filter(|base| (2..=16).contains(base))?,
            digits,
            exponent,
        ),
        _ => (
            10,
            &text[..text.find('e').unwrap_or(text.len())],
            &text[text.find('e').unwrap_or(text.len())..],
        ),
    };
    let exponent = exponent
        .strip_prefix('e')
        .map_or(Some(0), |digits| digits.parse().ok())?;
    let value = i64::from_str_radix(digits, base).ok()?;
    value
        .checked_mul(i64::from(base).checked_pow(exponent)?)
        .map(Literal::Int)
}

impl<'a> Names<'a> {
    pub fn literal(&mut self, placed: Placed<'a>) -> Option<Literal> {
        let text = self.text(placed.node);
        match placed.node.kind {
            Kind::NumericLiteral => number(text),
            Kind::CharacterLiteral => text
                .chars()
                .nth(1)
                .map(|character| Literal::Int(character as i64)),
            Kind::StringLiteral if (2..MAX_TEXT).contains(&text.len()) => Some(Literal::Bytes(
                text[1..text.len() - 1]
                    .replace("\"\"", "\"")
                    .into_bytes()
                    .into(),
            )),
            _ => None,
        }
    }

    /// The value at a position of a discrete type.
    pub fn at_position(&mut self, ty: TypeId, position: i64) -> Literal {
        match self.shape(ty) {
            Shape::Boolean => boolean(position != 0),
            _ => Literal::Int(position),
        }
    }

    pub fn constant(&mut self, object: ObjectId) -> Option<Literal> {
        if let Some(known) = &self[object].constant {
            return known.clone();
        }
        self[object].constant = Some(None);
        let is_fixed = matches!(self[object].role, Role::Constant | Role::Renaming)
            && !self[object].declaration.has("aliased");
        let initial = self[object].initial.filter(|_| is_fixed)?;
        let ty = self.object_type(object);
        let value = match self.static_position(initial, ty) {
            Some(position) if self.surely_holds(ty, position) => {
                Some(self.at_position(ty, position))
            }
            Some(_) => None,
            None if self.constraint(ty).is_some() && !self.is_number(ty) => None,
            None => self.literal(initial),
        };
        self[object].constant = Some(value.clone());
        value
    }

    fn surely_holds(&mut self, ty: TypeId, position: i64) -> bool {
        match self.static_range(ty) {
            Some((low, high)) => (low..=high).contains(&position),
            None => self.written_range(ty).is_none(),
        }
    }

    pub fn static_integer(&mut self, placed: Placed<'a>) -> Option<i64> {
        self.static_position(placed, TypeId::UNKNOWN)
    }

    /// The position of a static discrete value.
    pub fn static_position(&mut self, placed: Placed<'a>, ty: TypeId) -> Option<i64> {
        let position = |literal| match literal {
            Literal::Int(number) => Some(number),
            Literal::Atom(truth) => Some((truth == "true").into()),
            _ => None,
        };
        let value = self.deeper(|names| match names.meaning(placed, Want::Value(ty)) {
            Meaning::Object(object) => position(names.constant(object)?),
            Meaning::Conversion(to, operand) => {
                (names.static_integer(operand)).filter(|number| names.surely_holds(to, *number))
            }
            Meaning::Call(call) => match call.target {
                Target::Literal(position) => Some(position),
                _ => None,
            },
            Meaning::Expression => match placed.node.kind {
                Kind::Operator => names.static_operation(placed),
                Kind::QualifiedExpression => {
                    let ty = names.subtype(placed.part(0));
                    let position = names.static_position(placed.part(1), ty);
                    position.filter(|number| names.surely_holds(ty, *number))
                }
                Kind::Attribute => names.static_attribute(placed),
                _ => position(names.literal(placed)?),
            },
            _ => None,
        });
        value.flatten()
    }

    /// The alternative of a variant part that a position selects.
    pub fn alternative_for(
        &mut self,
        part: Placed<'a>,
        ty: TypeId,
        position: i64,
    ) -> Option<&'a Node> {
        let mut covers = |choice: &'a Node| {
            let choice = part.with(choice);
            if !self.is_range(choice) {
                return self.static_position(choice, ty) == Some(position);
            }
            let range = self.subtype(choice);
            self.static_range(range)
                .is_some_and(|(low, high)| (low..=high).contains(&position))
        };
        let mut alternatives = part.node.all(Kind::Alternative);
        alternatives.find(|alternative| {
            alternative.has("others") || alternative.parts_before("=>").any(&mut covers)
        })
    }

    /// The length of a delay, as far as the source shows it. What it is added to is taken for the
    /// present time, and an unknown factor for a unit of one second.
    pub fn seconds(&mut self, placed: Placed<'a>) -> Option<f64> {
        let length = self.deeper(|names| match names.meaning(placed, Want::ANY) {
            Meaning::Object(object) if names[object].role == Role::Constant => {
                names.seconds(names[object].initial?)
            }
            Meaning::Conversion(_, operand) => names.seconds(operand),
            Meaning::Expression if placed.node.kind == Kind::Operator => {
                let (a, b) = (names.seconds(placed.part(0)), names.seconds(placed.part(1)));
                match placed.node.name.trim_matches('"') {
                    "*" => a.into_iter().chain(b).reduce(|a, b| a * b),
                    "+" => a.into_iter().chain(b).reduce(|a, b| a + b),
                    "/" => Some(a? / b?),
                    _ => None,
                }
            }
            _ => match names.literal(placed)? {
                Literal::Float(seconds) => Some(seconds),
                Literal::Int(seconds) => Some(seconds as f64),
                _ => None,
            },
        });
        length.flatten()
    }

    fn static_operation(&mut self, placed: Placed<'a>) -> Option<i64> {
        let ty = self.type_of(placed);
        let result = self.static_arithmetic(placed, ty)?;
        // A constant need not be static in Ada's sense, and then it can overflow.
        let fits = |(low, high)| (low..=high).contains(&result);
        self.base_range(ty).is_none_or(fits).then_some(result)
    }

    fn static_arithmetic(&mut self, placed: Placed<'a>, ty: TypeId) -> Option<i64> {
        let first = self
            .static_integer(placed.part(0))
            .filter(|_| matches!(self.shape(ty), Shape::Integer(_)))?;
        if placed.node.children.len() == 1 {
            return first.checked_neg().filter(|_| placed.node.name == "\"-\"");
        }
        let second = self.static_integer(placed.part(1))?;
        match placed.node.name.trim_matches('"') {
            "+" => first.checked_add(second),
            "-" => first.checked_sub(second),
            "*" => first.checked_mul(second),
            "/" => first.checked_div(second),
            "**" => first.checked_pow(second.try_into().ok()?),
            _ => None,
        }
    }

    fn static_attribute(&mut self, placed: Placed<'a>) -> Option<i64> {
        if placed.node.name == "modulus" {
            let ty = self.type_of(placed.part(0));
            return self.modulus(ty);
        }
        let pick: fn((i64, i64)) -> Option<i64> = match placed.node.name.as_str() {
            "first" => |range| Some(range.0),
            "last" => |range| Some(range.1),
            "length" => |range| Some(range.1.checked_sub(range.0)?.checked_add(1)?.max(0)),
            _ => return None,
        };
        pick(self.static_extent(placed.part(0), 0)?)
    }

    /// The bounds of a scalar subtype, or of one dimension of an array, if they are static.
    pub fn static_extent(&mut self, prefix: Placed<'a>, dimension: usize) -> Option<(i64, i64)> {
        let whole = self.type_of(prefix);
        let whole = self.designated_or_self(whole);
        let ty = match self.shape(whole) {
            Shape::Array(_) => {
                let range = *self.index_ranges(whole)?.get(dimension)?;
                self.subtype(range)
            }
            _ => whole,
        };
        self.static_range(ty)
    }

    pub fn static_range(&mut self, ty: TypeId) -> Option<(i64, i64)> {
        if let Some(known) = self[ty].range {
            return known;
        }
        self[ty].range = Some(None);
        let range = match (self.constraint(ty), self.shape(ty)) {
            (Some(range), _) if range.node.kind == Kind::Attribute => {
                let dimension = range
                    .node
                    .parts()
                    .nth(1)
                    .and_then(|node| self.static_integer(range.with(node)));
                self.static_extent(
                    range.part(0),
                    dimension.map_or(0, |number| number.max(1) as usize - 1),
                )
            }
            (
                Some(range),
                Shape::Integer(_) | Shape::Modular(_) | Shape::Boolean | Shape::Foreign,
            ) => {
                let base = self.base(ty);
                self.static_position(range.part(0), base)
                    .zip(self.static_position(range.part(1), base))
            }
            (None, Shape::Integer(_)) if self.is_unconstrained_view(ty) => self.widest_range(ty),
            (None, Shape::Integer(range)) => self
                .lineage(ty)
                .into_iter()
                .find_map(|ty| self[ty].range?)
                .or(range),
            (None, Shape::Boolean) => Some((0, 1)),
            (None, Shape::Modular(_)) => self.modulus(ty).map(|modulus| (0, modulus - 1)),
            _ => None,
        };
        self[ty].range = Some(range);
        range
    }

    pub fn modulus(&mut self, ty: TypeId) -> Option<i64> {
        match self.shape(ty) {
            Shape::Modular(modulus) => self.static_integer(modulus).filter(|modulus| *modulus > 0),
            _ => None,
        }
    }

    /// Whether only literals, named numbers and operators make it up, so that it cannot overflow.
    pub fn is_static_number(&mut self, placed: Placed<'a>) -> bool {
        match placed.node.kind {
            Kind::Operator => {
                (placed.node.parts()).all(|part| self.is_static_number(placed.with(part)))
            }
            Kind::Attribute | Kind::Apply => false,
            _ => self.type_of(placed) == TypeId::ANY_INTEGER,
        }
    }
}

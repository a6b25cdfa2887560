//! The predefined operators.

use deadlock_model::{Expr, Prim, array};

use super::Lowerer;
use super::code::{atom, equal, int, not, prim};
use crate::semantics::{Placed, Shape, TypeId};

impl<'a> Lowerer<'a> {
    pub(super) fn operation(&mut self, placed: Placed<'a>, wanted: TypeId) -> Expr {
        let operands: Vec<Placed> = placed
            .node
            .parts()
            .map(|operand| placed.with(operand))
            .collect();
        let operator = placed.node.name.as_str().trim_matches('"');
        if let ("then" | "else", [first, second]) = (operator, &operands[..]) {
            return self.short_circuit(operator == "then", *first, *second);
        }
        let mut ty = self.names.operand_type(&operands);
        let is_relation = matches!(operator, "=" | "/=" | "<" | "<=" | ">" | ">=");
        if !is_relation && (ty.is_universal() || ty == TypeId::UNKNOWN) && wanted != TypeId::UNKNOWN
        {
            ty = wanted;
        }
        let value = |operand: &Placed<'a>| {
            let (value, own) = (self.value(*operand, ty), self.names.type_of(*operand));
            let is_array = own == TypeId::ANY_COMPOSITE
                || matches!(self.names.shape(own), Shape::Array(_) | Shape::Foreign);
            if operator != "&" || is_array {
                return value;
            }
            Expr::Map(
                [
                    int(1),
                    value,
                    atom(array::FIRST),
                    int(1),
                    atom(array::LAST),
                    int(1),
                ]
                .into(),
            )
        };
        let values = operands.iter().map(value).collect();
        self.predefined(operator, values, ty)
    }

    fn short_circuit(&mut self, is_and: bool, first: Placed<'a>, second: Placed<'a>) -> Expr {
        let first = self.condition(first);
        let start = self.code.position();
        let result = self.code.new_var(first.clone());
        let known = Expr::Var(result);
        let end = self.code.only_if(if is_and {
            known.clone()
        } else {
            not(known.clone())
        });
        let before = self.code.position();
        let second = self.condition(second);
        if self.code.position() == before {
            self.code.truncate(start);
            return prim(if is_and { Prim::And } else { Prim::Or }, [first, second]);
        }
        self.code.assign(result, second);
        self.code.place(end);
        known
    }

    /// An operator on values of this type.
    pub(super) fn predefined(&mut self, operator: &str, operands: Vec<Expr>, ty: TypeId) -> Expr {
        let (shape, modulus) = (self.names.shape(ty), self.names.modulus(ty));
        let mut operands = operands.into_iter();
        let (a, b) = (operands.next().unwrap_or(Expr::Unknown), operands.next());
        let is_logical = matches!(shape, Shape::Boolean | Shape::Foreign);
        let is_composite = matches!(shape, Shape::Array(_) | Shape::Record);
        let same = if is_composite {
            Prim::Alike
        } else {
            Prim::Equal
        };
        let result = match (operator, b) {
            ("+", None) => a,
            ("-", None) => prim(Prim::Subtract, [int(0), a]),
            ("not", None) if is_logical => return not(a),
            ("not", None) => prim(
                Prim::BitXor,
                [a, modulus.map_or(Expr::Unknown, |modulus| int(modulus - 1))],
            ),
            (_, None) => {
                let a = self.code.fix(a);
                let negated = prim(Prim::Subtract, [int(0), a.clone()]);
                prim(
                    Prim::Choose,
                    [prim(Prim::Less, [a.clone(), int(0)]), negated, a],
                )
            }
            ("=", Some(b)) => return prim(same, [a, b]),
            ("/=", Some(b)) => return not(prim(same, [a, b])),
            ("xor", Some(b)) if is_logical => return not(equal(a, b)),
            ("<", Some(b)) => return prim(Prim::Less, [a, b]),
            (">", Some(b)) => return prim(Prim::Less, [b, a]),
            ("<=", Some(b)) => return not(prim(Prim::Less, [b, a])),
            (">=", Some(b)) => return not(prim(Prim::Less, [a, b])),
            ("and" | "or" | "xor", _) if matches!(shape, Shape::Array(_)) => return Expr::Unknown,
            (_, Some(b)) => {
                let operator = match operator {
                    "and" if is_logical => Prim::And,
                    "or" if is_logical => Prim::Or,
                    "and" => Prim::BitAnd,
                    "or" => Prim::BitOr,
                    "xor" => Prim::BitXor,
                    "+" => Prim::Add,
                    "-" => Prim::Subtract,
                    "*" => Prim::Multiply,
                    "/" if matches!(shape, Shape::Real) => Prim::Divide,
                    "/" => Prim::Quotient,
                    "mod" => Prim::Modulo,
                    "rem" => Prim::Remainder,
                    "**" => Prim::Power,
                    _ => Prim::Concatenate,
                };
                prim(operator, [a, b])
            }
        };
        match modulus {
            Some(modulus) => prim(Prim::Modulo, [result, int(modulus)]),
            None => result,
        }
    }
}

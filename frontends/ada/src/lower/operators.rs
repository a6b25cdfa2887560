//! The predefined operators.

use deadlock_model::{Expr, Prim, array};

use super::Lowerer;
use super::certainty::{is_surely_less, surely};
use super::code::{atom, equal, int, not, prim};
use super::places::Lvalue;
use super::ranges::bounded;
use crate::semantics::{Placed, Shape, TypeId};
use crate::syntax::{Kind, Node};

const UNDECLARED: &str = "No declaration of this operator was found.";
const ROUNDING: &str = "The rounding of real numbers is not modelled.";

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
        if let Some(position) = self.names.static_integer(placed) {
            return int(position);
        }
        let exponents = usize::from(operator == "**");
        let mut ty = self
            .names
            .operand_type(&operands[..operands.len() - exponents]);
        let is_exact = ty == TypeId::ANY_INTEGER && self.names.is_static_number(placed);
        let is_relation = matches!(operator, "=" | "/=" | "<" | "<=" | ">" | ">=");
        if !is_relation && (ty.is_universal() || ty == TypeId::UNKNOWN) && wanted != TypeId::UNKNOWN
        {
            ty = wanted;
        }
        // The operands may be comparisons, of which the user has others with another result.
        if matches!(operator, "and" | "or" | "xor" | "not") && wanted == TypeId::BOOLEAN {
            ty = wanted;
        }
        let is_lacking = |placed: &Placed<'a>| {
            let own = self.names.type_of(*placed);
            let shape = self.names.shape(own);
            let is_logical = matches!(operator, "and" | "or" | "xor" | "not");
            matches!(shape, Shape::Record) || (matches!(shape, Shape::Array(_)) && !is_logical)
        };
        if !is_relation
            && operator != "&"
            && ty != TypeId::BOOLEAN
            && operands.iter().any(is_lacking)
        {
            operands.iter().for_each(|operand| self.evaluate(*operand));
            return self.unmodelled(placed.node, UNDECLARED);
        }
        if operator == "&" {
            let own = self.names.type_of(placed);
            let is_foreign = |ty| {
                matches!(self.names.shape(ty), Shape::Foreign)
                    && self.names.foreign_root(ty).is_some()
            };
            if [own, wanted].into_iter().any(is_foreign) {
                let values = operands
                    .iter()
                    .map(|operand| self.value(*operand, TypeId::UNKNOWN));
                let values = values.collect();
                return self.pure_result(placed.node.name, values);
            }
            let element = self.names.element(wanted);
            let is_wanted = matches!(self.names.shape(wanted), Shape::Array(_))
                && (own.is_universal() || self.names.base(element) == own);
            return self.concatenation(&operands, if is_wanted { wanted } else { own });
        }
        let base = self.names.unconstrained(ty);
        let values = operands.iter().enumerate().map(|(index, operand)| {
            if index + exponents < operands.len() {
                let value = self.value(*operand, base);
                return self.without_extension(value, ty);
            }
            let exponent = self.value(*operand, TypeId::INTEGER);
            match self.names.shape(ty) {
                Shape::Real => exponent,
                _ => bounded(exponent, (int(0), int(i32::MAX))),
            }
        });
        let values = values.collect();
        self.count_operator(operator, placed, ty);
        let is_modular = matches!(self.names.shape(ty), Shape::Modular(_));
        self.predefined(
            operator,
            values,
            if is_exact && !is_modular {
                TypeId::ANY_INTEGER
            } else {
                ty
            },
        )
    }

    fn concatenation(&mut self, operands: &[Placed<'a>], ty: TypeId) -> Expr {
        let (element, index) = (self.names.element(ty), self.names.index_subtypes(ty)[0]);
        let first = self.first_index(ty);
        let value = |operand: &Placed<'a>| {
            let own = self.names.type_of(*operand);
            let is_element = match self.names.shape(own) {
                _ if own == TypeId::ANY_COMPOSITE => {
                    let shape = self.names.shape(element);
                    if let Shape::Array(_) = shape {
                        self.unmodelled(operand.node, "This may be an element or a whole array.");
                    }
                    matches!(shape, Shape::Record)
                        && !operand
                            .node
                            .all(Kind::Association)
                            .all(|node| node.last().kind == Kind::Aggregate)
                }
                Shape::Array(_) => {
                    !own.is_universal() && self.names.base(own) == self.names.base(element)
                }
                shape => !matches!(shape, Shape::Foreign),
            };
            if !is_element {
                let base = self.names.unconstrained(ty);
                return self.value(*operand, base);
            }
            let value = self.checked(*operand, element);
            let keys = [first.clone(), atom(array::FIRST), atom(array::LAST)];
            let entries = keys.into_iter().zip([value, first.clone(), first.clone()]);
            Expr::Map(entries.flat_map(<[Expr; 2]>::from).collect())
        };
        let values = operands.iter().map(value).collect();
        let whole = self.predefined("&", values, ty);
        if index == TypeId::POSITIVE || ty.is_universal() || ty == TypeId::UNKNOWN {
            return whole;
        }
        let mut whole = self.code.fix(whole);
        let mut bounds = self.bounds_at(&Lvalue::Value(whole.clone()));
        let root = self.names.root(ty);
        if !self.names.is_unconstrained_array(root) {
            let extent = prim(Prim::Subtract, [bounds.1, bounds.0]);
            bounds = (
                first.clone(),
                self.code.fix(prim(Prim::Add, [first, extent])),
            );
            whole = self.slid(whole, std::slice::from_ref(&bounds));
        }
        self.check_range(&bounds, index);
        whole
    }

    /// Counts a predefined operator as a gap where the model would give another result.
    pub(super) fn count_operator(&mut self, operator: &str, at: Placed<'a>, ty: TypeId) {
        let is_computed = |node: &Node| node.kind == Kind::Operator && node.children.len() > 1;
        match (operator, self.names.shape(ty)) {
            ("=" | "/=" | "<" | "<=" | ">" | ">=", Shape::Real) => {
                self.suspicions.real_tests.push(at.node)
            }
            (_, Shape::Real) => self.suspicions.rounds |= at.node.children.len() > 1,
            _ => {}
        }
        let detail = match (operator, self.names.shape(ty)) {
            ("=" | "/=", Shape::Real) if at.node.parts().any(is_computed) => ROUNDING,
            ("*" | "/", Shape::Real) if self.names.is_fixed_point(ty) => ROUNDING,
            ("<" | "<=" | ">" | ">=", Shape::Record) => UNDECLARED,
            ("=" | "/=", Shape::Record | Shape::Array(_)) if self.names.holds_union(ty) => {
                "The comparison of an unchecked union is not modelled."
            }
            ("=" | "/=", _) if self.names.hides_user_equality(ty) => {
                "The \"=\" of a component was not followed."
            }
            ("and" | "or" | "xor" | "not", Shape::Array(_)) => {
                "Logical operators on arrays are not modelled."
            }
            _ => return,
        };
        self.unmodelled(at.node, detail);
    }

    /// The model computes with 64 bits, whatever the type.
    pub(super) fn count_rounding(&mut self) {
        for at in self
            .suspicions
            .real_tests
            .iter()
            .filter(|_| self.suspicions.rounds)
        {
            self.names.gap(at, ROUNDING);
        }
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

    fn is_float(&mut self, ty: TypeId) -> bool {
        matches!(self.names.shape(ty), Shape::Real)
            && !self.names.is_fixed_point(ty)
            && !self.names.is_duration(ty)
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
        let is_ordering = matches!(operator, "<" | "<=" | ">" | ">=");
        let (a, b) = match is_ordering && matches!(shape, Shape::Array(_)) {
            true => (
                prim(Prim::Elements, [a]),
                b.map(|b| prim(Prim::Elements, [b])),
            ),
            false => (a, b),
        };
        let can_overflow = matches!(operator, "+" | "-" | "*" | "/" | "**" | "abs");
        let result = match (operator, b) {
            ("+", None) => a,
            ("-", None) => prim(Prim::Subtract, [int(0), a]),
            ("not", None) if is_logical => return not(a),
            ("not", None) => {
                let last = modulus.map_or(Expr::Unknown, |modulus| int(modulus - 1));
                prim(Prim::Subtract, [last, a])
            }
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
            ("/", Some(b)) if self.is_float(ty) => {
                // GNAT gives an infinity, and raises nothing.
                let b = self.code.fix(b);
                let is_zero = surely([&b], prim(Prim::Equivalent, [b.clone(), int(0)]));
                prim(
                    Prim::Choose,
                    [is_zero, Expr::Unknown, prim(Prim::Divide, [a, b])],
                )
            }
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
        match (modulus, self.names.base_range(ty).filter(|_| can_overflow)) {
            (Some(modulus), _) => prim(Prim::Modulo, [result, int(modulus)]),
            // A modulus that does not fit leaves only the sums and differences that do not wrap.
            (None, _) if matches!(shape, Shape::Modular(_)) && operator == "-" => {
                let result = self.code.fix(result);
                prim(
                    Prim::Choose,
                    [is_surely_less(&result, &int(0)), Expr::Unknown, result],
                )
            }
            (_, Some((low, high))) if high == i64::MAX || operator == "**" => {
                bounded(prim(Prim::Fitting, [result]), (int(low), int(high)))
            }
            (_, Some((low, high))) => bounded(result, (int(low), int(high))),
            _ if matches!(shape, Shape::Foreign) => self.trusted(result, ty),
            _ => result,
        }
    }
}

//! Converts expressions.

use super::parse::{Converter, Node};
use super::skeleton::is_assembly;
use super::{Expression, ExpressionKind, Extent, Operand, Unary};
use crate::literals;
use crate::operator::Operator;
use crate::preprocess::lexer::TokenKind;
use crate::sources::Outcome;

impl Converter<'_> {
    pub fn optional(&mut self, node: Option<&Node>) -> Outcome<Option<Expression>> {
        node.map(|node| self.expression(node)).transpose()
    }

    pub fn expression(&mut self, node: &Node) -> Outcome<Expression> {
        let sign = self.sign(node);
        let kind = match (node.kind, &node.children[..]) {
            ("identifier" | "number_literal", _) => self.leaf(node),
            ("parenthesized_expression", [inner]) => return self.expression(inner),
            ("compound_statement", inner) => ExpressionKind::Block(self.statements(inner)?),
            ("unary_expression" | "pointer_expression", [operand]) => {
                let operator = match sign {
                    "+" => Unary::Plus,
                    "-" => Unary::Minus,
                    "!" => Unary::Not,
                    "~" => Unary::Complement,
                    "&" => Unary::AddressOf,
                    _ => Unary::Dereference,
                };
                ExpressionKind::Unary(operator, self.expression(operand)?)
            }
            ("update_expression", [operand]) => {
                let operator = if sign == "++" {
                    Operator::Add
                } else {
                    Operator::Subtract
                };
                return Ok(step(
                    operator,
                    self.expression(operand)?,
                    node.at,
                    node.sign == Some(node.at.last),
                ));
            }
            (
                "binary_expression"
                | "assignment_expression"
                | "comma_expression"
                | "subscript_expression",
                [left, right],
            ) => {
                let (left, right) = (self.expression(left)?, self.expression(right)?);
                match (sign, Operator::spelled(sign)) {
                    (_, Some(operator)) => ExpressionKind::Binary(operator, left, right),
                    ("&&" | "||", _) => ExpressionKind::Logical(sign == "&&", left, right),
                    (",", _) => ExpressionKind::Comma(left, right),
                    ("[", _) => ExpressionKind::Index(left, right),
                    _ => ExpressionKind::Assign(
                        Operator::spelled(sign.trim_end_matches('=')),
                        left,
                        right,
                    ),
                }
            }
            ("conditional_expression", [condition, yes @ .., no]) => ExpressionKind::Conditional(
                self.expression(condition)?,
                self.optional(yes.first())?,
                self.expression(no)?,
            ),
            ("field_expression", [base, field]) => {
                let mut whole = self.expression(base)?;
                if sign == "->" {
                    let kind = Box::new(ExpressionKind::Unary(Unary::Dereference, whole));
                    whole = Expression { kind, at: base.at };
                }
                ExpressionKind::Member(whole, self.name(field))
            }
            ("call_expression", [function, list]) => {
                let function = self.expression(function)?;
                let arguments = list
                    .children
                    .iter()
                    .map(|argument| self.expression(argument));
                ExpressionKind::Call(function, arguments.collect::<Outcome<_>>()?)
            }
            _ => return self.typed_expression(node),
        };
        Ok(Expression {
            kind: Box::new(kind),
            at: node.at,
        })
    }

    /// The expressions that may have a type name in them.
    fn typed_expression(&mut self, node: &Node) -> Outcome<Expression> {
        let kind = match (node.kind, &node.children[..]) {
            ("cast_expression", [ty, value]) => {
                ExpressionKind::Cast(self.declaration(ty)?, self.expression(value)?)
            }
            ("sizeof_expression", [ty]) if ty.kind == "type_descriptor" => {
                ExpressionKind::SizeOf(Operand::Type(self.declaration(ty)?))
            }
            ("sizeof_expression", [value]) => {
                ExpressionKind::SizeOf(Operand::Value(self.expression(value)?))
            }
            ("alignof_expression", [ty]) => ExpressionKind::AlignOf(self.declaration(ty)?),
            ("offsetof_expression", [ty, field]) => {
                ExpressionKind::OffsetOf(self.declaration(ty)?, self.name(field))
            }
            ("compound_literal_expression", [ty, list]) => {
                ExpressionKind::Compound(self.declaration(ty)?, self.initializer(list)?)
            }
            ("generic_expression", [subject, cases @ ..]) => {
                let subject = self.expression(subject)?;
                let case = |[ty, value]: &[Node; 2]| {
                    let ty = (self.text(ty) != "default").then(|| self.declaration(ty));
                    Ok((ty.transpose()?, self.expression(value)?))
                };
                let cases = cases.as_chunks().0.iter().map(case);
                ExpressionKind::Selection(subject, cases.collect::<Outcome<_>>()?)
            }
            _ => return self.unexpected(node),
        };
        Ok(Expression {
            kind: Box::new(kind),
            at: node.at,
        })
    }

    fn leaf(&self, node: &Node) -> ExpressionKind {
        let tokens = &self.tokens[node.at.first..=node.at.last];
        let text = || {
            let strings = tokens.iter().take_while(|token| !token.is(":"));
            let strings = strings.filter(|token| token.kind == TokenKind::Text);
            strings
                .flat_map(|token| literals::bytes(&token.text))
                .collect::<Vec<_>>()
        };
        match tokens[0].kind {
            TokenKind::Number => ExpressionKind::Number(tokens[0].text),
            TokenKind::Character => ExpressionKind::Character(tokens[0].text),
            TokenKind::Text => ExpressionKind::Text(text()),
            _ if !is_assembly(&tokens[0]) => ExpressionKind::Name(tokens[0].text),
            _ if tokens.iter().filter(|token| token.is("(")).count() > 1 => {
                ExpressionKind::Unsupported("`asm` with operands is not supported")
            }
            _ => ExpressionKind::Assembly(String::from_utf8_lossy(&text()).into()),
        }
    }
}

/// The grammar reads `-x++` as `(-x)++`, so a postfix step sinks below the prefix operators.
fn step(operator: Operator, target: Expression, at: Extent, is_postfix: bool) -> Expression {
    let is_bare = is_postfix && target.at.first == at.first;
    let kind = match *target.kind {
        ExpressionKind::Unary(prefix, inner) if is_bare => {
            let rest = Extent {
                first: at.first + 1,
                ..at
            };
            ExpressionKind::Unary(prefix, step(operator, inner, rest, true))
        }
        kind => {
            let target = Expression {
                kind: Box::new(kind),
                at: target.at,
            };
            ExpressionKind::Step {
                operator,
                target,
                is_postfix,
            }
        }
    };
    Expression {
        kind: Box::new(kind),
        at,
    }
}

//! Converts statements.

use super::parse::{Converter, Node};
use super::{Loop, Statement, StatementKind};
use crate::preprocess::lexer::closing;
use crate::sources::Outcome;

impl Converter<'_> {
    pub fn statements(&mut self, nodes: &[Node]) -> Outcome<Vec<Statement>> {
        nodes.iter().map(|node| self.statement(node)).collect()
    }

    pub fn statement(&mut self, node: &Node) -> Outcome<Statement> {
        let kind = match (node.kind, &node.children[..]) {
            ("expression_statement", [value]) => StatementKind::Expression(self.expression(value)?),
            ("compound_statement" | "expression_statement", inner) => {
                StatementKind::Block(self.statements(inner)?)
            }
            ("declaration" | "type_definition", _) => {
                StatementKind::Declaration(Box::new(self.declaration(node)?))
            }
            ("struct_specifier" | "union_specifier" | "enum_specifier", _) => {
                let declaration = self.declaration_of(std::slice::from_ref(node), node.at)?;
                StatementKind::Declaration(Box::new(declaration))
            }
            ("if_statement", _) => self.if_chain(node)?,
            ("while_statement" | "do_statement" | "for_statement", _) => {
                StatementKind::Loop(self.any_loop(node)?)
            }
            ("switch_statement", [subject, body]) => {
                StatementKind::Switch(self.expression(subject)?, Box::new(self.statement(body)?))
            }
            ("case_statement", [value, inner @ ..]) if self.text(node) == "case" => {
                StatementKind::Case(Some(self.expression(value)?), self.statements(inner)?)
            }
            ("case_statement", inner) => StatementKind::Case(None, self.statements(inner)?),
            ("labeled_statement", [label, inner]) => {
                StatementKind::Labeled(self.name(label), Box::new(self.statement(inner)?))
            }
            ("attributed_statement", [.., inner]) => return self.statement(inner),
            ("goto_statement", [label]) => StatementKind::Goto(self.name(label)),
            ("break_statement", _) => StatementKind::Break,
            ("continue_statement", _) => StatementKind::Continue,
            ("return_statement", value) => StatementKind::Return(self.optional(value.first())?),
            ("function_definition", _) => {
                StatementKind::Unsupported("nested functions are not supported")
            }
            // The grammar may take `name;` for a declaration of nothing.
            ("type_identifier", _) => StatementKind::Block(Vec::new()),
            _ => return self.unexpected(node),
        };
        Ok(Statement { kind, at: node.at })
    }

    fn if_chain(&mut self, mut node: &Node) -> Outcome<StatementKind> {
        let mut branches = Vec::new();
        while let ("if_statement", [condition, branch, rest @ ..]) = (node.kind, &node.children[..])
        {
            branches.push((self.expression(condition)?, self.statement(branch)?));
            match rest.first() {
                Some(clause) => node = self.last_and_rest(clause)?.0,
                None => return Ok(StatementKind::If(branches, None)),
            }
        }
        Ok(StatementKind::If(
            branches,
            Some(Box::new(self.statement(node)?)),
        ))
    }

    fn any_loop(&mut self, node: &Node) -> Outcome<Box<Loop>> {
        let tests_first = node.kind != "do_statement";
        let (body, head) = match &node.children[..] {
            [body, head @ ..] if !tests_first => (body, head),
            _ => self.last_and_rest(node)?,
        };
        let body = self.statement(body)?;
        let mut result = Box::new(Loop {
            start: None,
            condition: None,
            step: None,
            body,
            tests_first,
        });
        for part in head {
            let clause = if node.kind == "for_statement" {
                self.clause(node, part)
            } else {
                1
            };
            match clause {
                0 if part.kind == "declaration" => result.start = Some(self.statement(part)?),
                0 => {
                    let kind = StatementKind::Expression(self.expression(part)?);
                    result.start = Some(Statement { kind, at: part.at });
                }
                1 => result.condition = Some(self.expression(part)?),
                _ => result.step = Some(self.expression(part)?),
            }
        }
        Ok(result)
    }

    /// How many of the semicolons of a `for` come before this part of it.
    fn clause(&self, statement: &Node, part: &Node) -> usize {
        let (mut index, mut count) = (statement.at.first + 2, 0);
        while index < part.at.first {
            count += usize::from(self.tokens[index].is(";"));
            index = closing(self.tokens, index).unwrap_or(index) + 1;
        }
        count
    }
}

//! The macros that `Record.defrecord` defines.

use super::{Context, Expander, Role, Scope};
use crate::syntax::{Ast, Form};

impl Expander<'_> {
    pub(super) fn define_record(
        &mut self,
        is_public: bool,
        arguments: &[Ast],
        scope: &mut Scope,
    ) -> Option<Ast> {
        let name = self.evaluate(arguments.first()?, scope)?;
        let tag = match arguments {
            [_, tag, _] => self.evaluate(tag, scope)?,
            _ => name.clone(),
        };
        let fields = self.evaluate(arguments.last()?, scope)?;
        let fields = super::modules::with_defaults(&fields)?;
        let field = |(key, default)| name.with(Form::Tuple, [name.atom_here(key), default]);
        let fields = name.with(Form::List, fields.into_iter().map(field));
        let layout = name.with(Form::Tuple, [tag, fields]);
        for arity in 0..=2 {
            let head = name.call_here(&name.atom()?, vec![name.clone(); arity]);
            self.add_clause(
                (Role::Record, is_public),
                &head,
                Some(layout.clone()),
                scope,
            )?;
        }
        Some(name)
    }

    pub(super) fn extract_record(
        &mut self,
        name: &Ast,
        options: &Ast,
        scope: &mut Scope,
    ) -> Option<Ast> {
        let (record, options) = (
            self.evaluate(name, scope)?.atom()?,
            self.evaluate(options, scope)?,
        );
        let Form::Text(path) = &options
            .keyword("from")
            .or(options.keyword("from_lib"))?
            .form
        else {
            return None;
        };
        let fields = (self.lookup)((**path).into())?
            .attributes
            .get(&record)?
            .clone();
        self.charge(fields.size)
            .then(|| fields.moved_to(self.place(name)))
    }

    pub(super) fn record(
        &mut self,
        layout: &Ast,
        arguments: &[Ast],
        call: &Ast,
        context: Context,
    ) -> Option<Ast> {
        let (tag, fields) = layout.pair()?;
        let position = |key| {
            let index = fields.keywords().position(|keyword| keyword.0 == key)?;
            Some(call.with(Form::Int(index as i64 + 1), []))
        };
        match arguments {
            [field] if let Some(key) = field.atom() => position(key),
            [] | [_] if arguments.iter().all(Ast::is_keyword_list) => {
                let given =
                    |key: &str| arguments.first().and_then(|argument| argument.keyword(key));
                let value = |(key, default): (deadlock_model::Name, &Ast)| match given(&key)
                    .or(given("_"))
                {
                    Some(value) => value.clone(),
                    None if context == Context::Pattern => {
                        call.with(Form::Var(("_".into(), 0)), [])
                    }
                    None => default.moved_to(call.extent),
                };
                let parts = fields.keywords().map(value);
                Some(call.with(
                    Form::Tuple,
                    [tag.moved_to(call.extent)].into_iter().chain(parts),
                ))
            }
            [record, field] if let Some(key) = field.atom() => {
                Some(call.call_here("elem", [record.clone(), position(key)?]))
            }
            [record, changes] if changes.is_keyword_list() => {
                changes
                    .keywords()
                    .try_fold(record.clone(), |record, (key, value)| {
                        Some(call.call_here("put_elem", [record, position(key)?, value.clone()]))
                    })
            }
            _ => None,
        }
    }
}

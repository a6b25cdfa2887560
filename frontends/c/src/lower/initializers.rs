//! The first values of objects.

use std::collections::BTreeMap;

use deadlock_model::{Expr, array};

use super::code::{atom, int};
use super::unset::DefaultValue;
use super::{Lowerer, Value};
use crate::bounds::{MAX_LISTED, MAX_PARTS};
use crate::library;
use crate::sources::Outcome;
use crate::syntax::{Designator, Expression, ExpressionKind, Initializer};
use crate::types::{Integer, Kind, Type};

/// What an initializer has said about an object so far.
#[derive(Clone, Default)]
struct Contents {
    whole: Option<Expr>,
    /// By the position of the field or element.
    parts: BTreeMap<usize, Contents>,
}

impl<'a> Lowerer<'a> {
    /// The result's type has a length where the initializer decides it.
    pub(super) fn initial_value(
        &mut self,
        ty: &Type,
        initializer: &'a Initializer,
    ) -> Outcome<Value> {
        let contents = self.contents(ty, initializer)?;
        self.completed(ty, contents)
    }

    pub(super) fn static_value(
        &mut self,
        ty: &Type,
        initializer: &'a Initializer,
    ) -> Outcome<Value> {
        fn is_closed(expr: &Expr) -> bool {
            match expr {
                Expr::Var(_) => false,
                Expr::Map(parts) | Expr::Prim(_, parts) => parts.iter().all(is_closed),
                _ => true,
            }
        }
        let start = self.code.position();
        let value = self.initial_value(ty, initializer)?;
        if self.code.position() != start || !is_closed(&value.expr) {
            return self.refuse("the initializer of a static variable must be constant");
        }
        Ok(value)
    }

    pub(super) fn text_value(&mut self, ty: &Type, bytes: &[u8]) -> Outcome<Value> {
        self.completed(ty, text(Integer::CHAR, bytes))
    }

    fn completed(&self, ty: &Type, contents: Contents) -> Outcome<Value> {
        let mut ty = ty.clone();
        if let Kind::Array(_, length @ None) = &mut ty.kind {
            *length = Some(
                contents
                    .parts
                    .keys()
                    .next_back()
                    .map_or(0, |last| *last as u32 + 1),
            );
        }
        let expr = self.assemble(&ty, contents, DefaultValue::Zero, &mut { MAX_PARTS })?;
        Ok(Value { expr, ty })
    }

    pub(super) fn zero(&self, ty: &Type) -> Outcome<Expr> {
        self.filled(ty, DefaultValue::Zero)
    }

    pub(super) fn filled(&self, ty: &Type, filling: DefaultValue) -> Outcome<Expr> {
        self.assemble(ty, Contents::default(), filling, &mut { MAX_PARTS })
    }

    pub(super) fn filled_array(
        &self,
        element: &Type,
        last: Expr,
        filling: DefaultValue,
    ) -> Outcome<Expr> {
        Ok(Expr::Map(Box::new([
            atom(array::FIRST),
            int(0),
            atom(array::LAST),
            last,
            atom(array::OTHERS),
            self.filled(element, filling)?,
        ])))
    }

    fn assemble(
        &self,
        ty: &Type,
        mut contents: Contents,
        filling: DefaultValue,
        room: &mut usize,
    ) -> Outcome<Expr> {
        let (Some(layout), Some(left)) = (self.structs.layout(ty), room.checked_sub(1)) else {
            return self.refuse("this object has no size, or too many parts");
        };
        *room = left;
        if let Some(whole) = contents.whole {
            return Ok(whole);
        }
        let mut entries = Vec::new();
        match &ty.kind {
            Kind::Struct(id) if self.structs.is_union(ty) => {
                let given = contents
                    .parts
                    .pop_last()
                    .map(|(index, part)| -> Outcome<_> {
                        let field = &self.structs.fields(*id)[index];
                        let value = self.assemble(&field.ty, part, filling, room)?;
                        Ok((field.key, value != self.zero(&field.ty)?, value))
                    });
                let given = given.transpose()?;
                for field in self.structs.stored_fields(*id) {
                    let value = match &given {
                        Some((key, _, value)) if *key == field.key => value.clone(),
                        Some((_, true, _)) => self.filled(&field.ty, DefaultValue::Spoiled)?,
                        _ => self.filled(&field.ty, filling)?,
                    };
                    entries.extend([atom(field.key), value]);
                }
            }
            Kind::Struct(id) => {
                for (index, field) in self.structs.fields(*id).iter().enumerate() {
                    let part = contents.parts.remove(&index).unwrap_or_default();
                    entries.extend([
                        atom(field.name),
                        self.assemble(&field.ty, part, filling, room)?,
                    ]);
                }
            }
            Kind::Array(element, length) => {
                let count = length.map_or(usize::MAX, |length| length as usize);
                let is_listed = length.is_some() && layout.scalars <= MAX_LISTED;
                for index in (0..count).take_while(|_| is_listed) {
                    contents.parts.entry(index).or_default();
                }
                for (index, part) in contents.parts.into_iter().take_while(|part| part.0 < count) {
                    entries.extend([
                        int(index as i64),
                        self.assemble(element, part, filling, room)?,
                    ]);
                }
                let last = length.map_or(i64::MAX, |length| i64::from(length) - 1);
                let others = self.assemble(element, Contents::default(), filling, room)?;
                entries.extend([
                    atom(array::FIRST),
                    int(0),
                    atom(array::LAST),
                    int(last),
                    atom(array::OTHERS),
                    others,
                ]);
            }
            _ if ty.is_scalar() => return Ok(filling.value()),
            _ => return Ok(int(0)),
        }
        Ok(Expr::Map(entries.into()))
    }

    fn contents(&mut self, ty: &Type, initializer: &'a Initializer) -> Outcome<Contents> {
        let (items, at) = match initializer {
            Initializer::List(items, at) => (items, *at),
            Initializer::Single(value) => {
                return match self.special_contents(ty, value) {
                    Some(contents) => Ok(contents),
                    None => Ok(Contents {
                        whole: Some(self.value_as(value, ty)?),
                        ..Contents::default()
                    }),
                };
            }
        };
        self.locate(at);
        match &items[..] {
            [] => return Ok(Contents::default()),
            [(designators, only)] if designators.is_empty() => {
                let is_text = matches!(only, Initializer::Single(own) if is_text_for(ty, own));
                if is_text || !ty.is_aggregate() {
                    return self.contents(ty, only);
                }
            }
            _ => {}
        }
        let (mut contents, mut path) = (Contents::default(), vec![0]);
        for (designators, item) in items {
            let mut repeats = 0;
            if !designators.is_empty() {
                (path, repeats) = self.designated(ty, designators)?;
            }
            let depth = path.len() - 1;
            let part = self.item_contents(ty, &mut path, item)?;
            for repeat in 0..=repeats {
                path[depth] += usize::from(repeat > 0);
                let mut slot = &mut contents;
                for (level, index) in path.iter().enumerate() {
                    if self
                        .type_at(ty, &path[..level])
                        .is_some_and(|ty| self.structs.is_union(&ty))
                    {
                        slot.parts.retain(|member, _| member == index);
                    }
                    if slot.whole.is_some() {
                        return self.refuse(
                            "initializing a part of what is already initialized is not supported",
                        );
                    }
                    slot = slot.parts.entry(*index).or_default();
                }
                *slot = part.clone();
            }
            while let Some(last) = path.pop() {
                // One value fills a union.
                if !path.is_empty()
                    && self
                        .type_at(ty, &path)
                        .is_some_and(|ty| self.structs.is_union(&ty))
                {
                    continue;
                }
                path.push(last + 1);
                if path.len() == 1 || self.type_at(ty, &path).is_some() {
                    break;
                }
                path.pop();
            }
        }
        Ok(contents)
    }

    /// Where braces were left out, lengthens the path to the part that the item is for.
    fn item_contents(
        &mut self,
        whole: &Type,
        path: &mut Vec<usize>,
        item: &'a Initializer,
    ) -> Outcome<Contents> {
        let mut lowered: Option<Value> = None;
        loop {
            let Some(ty) = self.type_at(whole, path) else {
                return self.refuse("this initializer has more values than the object has parts");
            };
            let Initializer::Single(expression) = item else {
                return self.contents(&ty, item);
            };
            if let Some(contents) = self.special_contents(&ty, expression) {
                return Ok(contents);
            }
            if lowered.is_none() && !ty.is_aggregate() {
                return self.contents(&ty, item);
            }
            let is_plain = matches!(
                *expression.kind,
                ExpressionKind::Text(_) | ExpressionKind::Number(_)
            );
            if lowered.is_none() && !is_plain && matches!(ty.kind, Kind::Struct(_)) {
                lowered = Some(self.value(expression)?);
            }
            if let Some(value) =
                lowered.take_if(|value| !ty.is_aggregate() || value.ty.is_like(&ty))
            {
                return Ok(Contents {
                    whole: Some(self.convert(value, &ty)?),
                    ..Contents::default()
                });
            }
            path.push(0);
        }
    }

    /// For what is no ordinary expression: a string for an array, and the zeros of a library object.
    fn special_contents(&self, ty: &Type, value: &Expression) -> Option<Contents> {
        match (&*value.kind, &ty.kind) {
            (ExpressionKind::Name(name), _) if library::is_zero_initializer(name) => {
                Some(Contents::default())
            }
            (ExpressionKind::Name(name), Kind::Opaque(_))
                if *name == library::RECURSIVE_INITIALIZER =>
            {
                Some(Contents {
                    whole: Some(int(library::RECURSIVE)),
                    ..Contents::default()
                })
            }
            (ExpressionKind::Number(zero), Kind::Opaque(_) | Kind::Unsupported(_))
                if *zero == "0" =>
            {
                Some(Contents::default())
            }
            (ExpressionKind::Text(bytes), Kind::Array(element, _)) => {
                Some(text(element.integer()?, bytes))
            }
            _ => None,
        }
    }

    fn type_at(&self, whole: &Type, path: &[usize]) -> Option<Type> {
        path.iter()
            .try_fold(whole.clone(), |ty, index| match &ty.kind {
                Kind::Struct(id) => Some(self.structs.fields(*id).get(*index)?.ty.clone()),
                Kind::Array(element, length) if *index < length.unwrap_or(u32::MAX) as usize => {
                    Some(Type::clone(element))
                }
                _ => None,
            })
    }

    /// The path to the part, and how many elements after it get the same value.
    fn designated(
        &mut self,
        whole: &Type,
        designators: &'a [Designator],
    ) -> Outcome<(Vec<usize>, usize)> {
        let (mut path, mut repeats) = (Vec::new(), 0);
        for designator in designators {
            match (designator, self.type_at(whole, &path).map(|ty| ty.kind)) {
                _ if repeats > 0 => return self.refuse("a range must be the last designator"),
                (Designator::Range(first, last), Some(Kind::Array(..))) => {
                    let (first, last) = (self.constant(first)?, self.constant(last)?);
                    path.push(first.try_into().unwrap_or(usize::MAX));
                    repeats = last.saturating_sub(first).try_into().unwrap_or(usize::MAX);
                    if repeats > MAX_PARTS {
                        return self.refuse("this range is empty, or too long");
                    }
                }
                (Designator::Index(index), Some(Kind::Array(..))) => {
                    path.push(self.constant(index)?.try_into().unwrap_or(usize::MAX));
                }
                (Designator::Field(name), Some(kind)) => {
                    path.extend(
                        self.fields_to(&kind.into(), *name)?
                            .iter()
                            .map(|step| step.0),
                    );
                }
                _ => return self.refuse("this designator names no part of the object"),
            }
        }
        Ok((path, repeats))
    }
}

fn is_text_for(ty: &Type, value: &Expression) -> bool {
    matches!((&ty.kind, &*value.kind), (Kind::Array(element, _), ExpressionKind::Text(_)) if element.integer().is_some())
}

fn text(element: Integer, bytes: &[u8]) -> Contents {
    let part = |byte: &u8| Contents {
        whole: Some(int(element.wrap((*byte).into()))),
        ..Contents::default()
    };
    Contents {
        whole: None,
        parts: bytes.iter().chain(&[0]).map(part).enumerate().collect(),
    }
}

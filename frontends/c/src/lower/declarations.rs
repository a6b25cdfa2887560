//! Gives declarations their types, and binds the names that they declare.

use std::rc::Rc;

use deadlock_model::Name;

use super::code::as_int;
use super::{Binding, Lowerer, Routine, Value};
use crate::bounds::MAX_DEPTH;
use crate::library;
use crate::sources::Outcome;
use crate::syntax::{
    Base, Declaration, Declarator, Derivation, Expression, Initializer, Item, Operand, Statement,
    Storage,
};
use crate::types::{Field, Integer, Kind, Signature, Type};

impl<'a> Lowerer<'a> {
    pub(super) fn declare_items(&mut self, items: &'a [Item]) -> Outcome<()> {
        for item in items {
            let (declaration, body) = match item {
                Item::Declaration(declaration) => (declaration, None),
                Item::Function(declaration, body) => (declaration, Some(body)),
                Item::StaticAssertion(call) => {
                    self.value(call)?;
                    continue;
                }
            };
            let base = match self.base_type(declaration) {
                Err(problem) if !matches!(declaration.base, Base::Named(_)) => return Err(problem),
                base => base,
            };
            for declarator in &declaration.declarators {
                let declared = (base.clone())
                    .and_then(|base| self.declare(declaration, declarator, base, body));
                if let (Err(problem), Some(name)) = (declared, declarator.name) {
                    self.bind(name, Binding::Broken(problem));
                }
            }
        }
        Ok(())
    }

    pub(super) fn declare_in_block(&mut self, declaration: &'a Declaration) -> Outcome<()> {
        let base = self.base_type(declaration)?;
        (declaration.declarators.iter())
            .try_for_each(|declarator| self.declare(declaration, declarator, base.clone(), None))
    }

    fn declare(
        &mut self,
        declaration: &'a Declaration,
        declarator: &'a Declarator,
        base: Type,
        body: Option<&'a Statement>,
    ) -> Outcome<()> {
        let ty = self.derive(base, declarator)?;
        let Some(name) = declarator.name else {
            return self.refuse("this declaration has no name");
        };
        match (&ty.kind, declaration.storage) {
            (_, Storage::Typedef) => self.bind(name, Binding::Type(ty)),
            (Kind::Function(signature), _) => {
                self.declare_function(
                    name,
                    signature.clone(),
                    body.map(|body| (declaration, body)),
                )?;
            }
            (_, Storage::Automatic) if self.scopes.len() > 1 => {
                self.declare_local(name, ty, declarator)?
            }
            (_, Storage::Static) if self.scopes.len() > 1 => {
                self.declare_static(name, ty, declaration, declarator)?;
            }
            _ => self.declare_global(name, ty, declaration, declarator)?,
        }
        Ok(())
    }

    fn declare_function(
        &mut self,
        name: Name,
        signature: Rc<Signature>,
        definition: Option<(&'a Declaration, &'a Statement)>,
    ) -> Outcome<()> {
        let index = match self.scopes[0].names.get(&name) {
            Some(Binding::Function(index)) => *index,
            _ => self.routines.len(),
        };
        let routine = Routine {
            name,
            signature,
            definition,
            id: None,
            launcher: None,
            pointed_to: None,
        };
        match self.routines.get(index).map(|earlier| earlier.definition) {
            None => self.routines.push(routine),
            Some(_) if definition.is_none() => {}
            Some(Some((earlier, _))) if !self.sources.file(self.span(earlier.at).file).built_in => {
                return self.refuse(format!("`{name}` is defined twice"));
            }
            Some(_) => self.routines[index] = routine,
        }
        self.bind(name, Binding::Function(index));
        Ok(())
    }

    /// The type of a type name or of a parameter.
    pub(super) fn type_of(&mut self, declaration: &'a Declaration) -> Outcome<Type> {
        let base = self.base_type(declaration)?;
        match declaration.declarators.first() {
            Some(declarator) => self.derive(base, declarator),
            None => Ok(base),
        }
    }

    pub(super) fn operand_type(&mut self, operand: &'a Operand) -> Outcome<Type> {
        match operand {
            Operand::Type(declaration) => self.type_of(declaration),
            Operand::Value(value) => Ok(self.unevaluated(|this| this.place(value))?.0.ty),
        }
    }

    fn base_type(&mut self, declaration: &'a Declaration) -> Outcome<Type> {
        self.locate(declaration.at);
        let ty = match &declaration.base {
            Base::Plain(kind) => kind.clone().into(),
            Base::Named(name) => match (self.lookup(*name), library::type_named(name)) {
                (Some(Binding::Type(ty)), _) => ty.clone(),
                (Some(Binding::Broken(problem)), _) => return Err(problem.clone()),
                (None, Some(ty)) => ty,
                _ => return self.refuse(format!("`{name}` is not a known type")),
            },
            Base::Of(operand) => self.operand_type(operand)?,
            Base::Struct {
                tag, members: None, ..
            } => self.struct_tagged(*tag),
            Base::Struct {
                tag,
                members: Some(members),
                is_union,
            } => self.define_struct((*tag, *is_union), members, declaration.at.first)?,
            Base::Inferred => match &declaration.declarators[..] {
                [
                    Declarator {
                        initializer: Some(Initializer::Single(value)),
                        ..
                    },
                ] => self
                    .unevaluated(|this| this.value(value))?
                    .0
                    .ty
                    .unqualified(),
                _ => return self.refuse("`__auto_type` needs one variable with a value"),
            },
            Base::Enum(tag, None) => self.tagged(*tag).unwrap_or(Integer::UNSIGNED.into()),
            Base::Enum(tag, Some(constants)) => self.define_enum(*tag, constants)?,
        };
        let ty = ty.qualified(declaration.qualifiers);
        Ok(if ty.qualifiers.is_atomic && ty.is_aggregate() {
            Kind::Unsupported("atomic structs are not supported").into()
        } else {
            ty
        })
    }

    fn tagged(&self, tag: Option<Name>) -> Option<Type> {
        self.scopes
            .iter()
            .rev()
            .find_map(|scope| scope.tags.get(&tag?))
            .cloned()
    }

    fn struct_tagged(&mut self, tag: Option<Name>) -> Type {
        if let Some(ty) = self.tagged(tag) {
            return ty;
        }
        let id = self.structs.declare();
        let names = tag.and_then(|tag| library::struct_named(&tag));
        if let Some(names) = names {
            let field = |name: &str| Field::new(name.into(), false, Integer::LONG.into());
            self.structs.define(id, names.map(field).into(), false);
        }
        let scope = if names.is_some() {
            &mut self.scopes[0]
        } else {
            self.scope()
        };
        scope
            .tags
            .extend(tag.map(|tag| (tag, Kind::Struct(id).into())));
        Kind::Struct(id).into()
    }

    fn define_struct(
        &mut self,
        (tag, is_union): (Option<Name>, bool),
        members: &'a [Declaration],
        key: usize,
    ) -> Outcome<Type> {
        let announced = match tag
            .and_then(|tag| self.scope().tags.get(&tag))
            .map(|ty| ty.kind.clone())
        {
            Some(Kind::Struct(id)) if !self.structs.is_defined(id) => Some(id),
            _ => None,
        };
        let id = *(self.struct_definitions.entry(key))
            .or_insert_with(|| announced.unwrap_or_else(|| self.structs.declare()));
        let (ty, span) = (Type::from(Kind::Struct(id)), self.code.span);
        self.scope().tags.extend(tag.map(|tag| (tag, ty.clone())));
        let mut fields = Vec::new();
        for member in members {
            let base = self
                .base_type(member)
                .unwrap_or(Kind::Unsupported("the type of this field is not known").into());
            let mut add = |name: Option<Name>, ty| {
                let is_anonymous = name.is_none();
                let name = name.unwrap_or_else(|| format!("#{}", fields.len()).into());
                fields.push(Field::new(name, is_anonymous, ty));
            };
            if member.declarators.is_empty() && !matches!(member.base, Base::Enum(..)) {
                add(None, base.clone());
            }
            for declarator in &member.declarators {
                let ty = if declarator.is_bit_field {
                    Kind::Unsupported("bit-fields are not supported").into()
                } else {
                    self.derive(base.clone(), declarator)?
                };
                add(declarator.name, ty);
            }
        }
        self.code.span = span;
        if self.structs.define(id, fields, is_union).is_none() {
            return self.refuse("a field of this struct has no size");
        }
        self.within_depth(ty)
    }

    fn define_enum(
        &mut self,
        tag: Option<Name>,
        constants: &'a [(Name, Option<Expression>)],
    ) -> Outcome<Type> {
        let (mut next, mut ty) = (0, Integer::UNSIGNED);
        for (name, written) in constants {
            let value = written
                .as_ref()
                .map_or(Ok(next), |expression| self.constant(expression))?;
            let own = if Integer::INT.wrap(value) == value {
                Integer::INT
            } else {
                Integer::LONG
            };
            self.bind(
                *name,
                Binding::Constant(Value::new(super::code::int(value), own)),
            );
            ty.signed |= value < 0;
            ty.bits = if ty.wrap(value) == value { ty.bits } else { 64 };
            next = value.wrapping_add(1);
        }
        self.scope().tags.extend(tag.map(|tag| (tag, ty.into())));
        Ok(ty.into())
    }

    fn derive(&mut self, mut ty: Type, declarator: &'a Declarator) -> Outcome<Type> {
        self.locate(declarator.at);
        for derivation in &declarator.derivations {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => ty.pointer().qualified(*qualifiers),
                Derivation::Array(length) => self.array_of(ty, length.as_ref())?,
                Derivation::Function {
                    parameters,
                    is_variadic,
                } => {
                    let parameters = self.scoped(|this| this.parameter_types(parameters))?;
                    let depths = parameters
                        .iter()
                        .chain([&ty])
                        .map(|ty| self.structs.depth(ty));
                    let depth = 1 + depths.max().unwrap_or(0);
                    let (result, is_variadic) = (ty.unqualified(), *is_variadic);
                    Kind::Function(Rc::new(Signature {
                        result,
                        parameters,
                        is_variadic,
                        depth,
                    }))
                    .into()
                }
            };
            self.locate(declarator.at);
            ty = self.within_depth(ty)?;
        }
        Ok(ty)
    }

    fn within_depth(&self, ty: Type) -> Outcome<Type> {
        if self.structs.depth(&ty) > MAX_DEPTH / 4 {
            return self.refuse("this type is nested too deeply");
        }
        Ok(ty)
    }

    fn array_of(&mut self, element: Type, length: Option<&'a Expression>) -> Outcome<Type> {
        if matches!(element.kind, Kind::Array(_, None)) {
            return self.refuse("only the first length of an array may vary");
        }
        let length = length.map_or(Ok(None), |expression| self.try_constant(expression))?;
        match length.map(u32::try_from).transpose() {
            Ok(length) => Ok(Kind::Array(Rc::new(element), length).into()),
            Err(_) => self.refuse("the length of this array is out of range"),
        }
    }

    fn parameter_types(&mut self, parameters: &'a [Declaration]) -> Outcome<Vec<Type>> {
        let mut types = Vec::new();
        for parameter in parameters {
            let ty = self.type_of(parameter)?;
            let ty = match &ty.kind {
                Kind::Array(element, _) => Type::clone(element).qualified(ty.qualifiers).pointer(),
                Kind::Function(_) => ty.pointer(),
                _ => ty,
            };
            // A later parameter may name it, as in `int n, int values[n]`.
            if let Some(name) = parameter
                .declarators
                .first()
                .and_then(|declarator| declarator.name)
            {
                self.bind(
                    name,
                    Binding::Constant(Value::new(deadlock_model::Expr::Unknown, ty.clone())),
                );
            }
            types.push(ty);
        }
        Ok(types)
    }

    pub(super) fn try_constant(&mut self, expression: &'a Expression) -> Outcome<Option<i64>> {
        let (value, is_pure) = self.unevaluated(|this| this.value(expression))?;
        Ok(as_int(&value.expr).filter(|_| is_pure && !value.ty.is_void()))
    }

    pub(super) fn constant(&mut self, expression: &'a Expression) -> Outcome<i64> {
        self.locate(expression.at);
        (self.try_constant(expression)?)
            .map_or_else(|| self.refuse("this must be a constant integer"), Ok)
    }
}

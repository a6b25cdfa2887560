//! What a name or an expression is, and its type.

use deadlock_model::Name;

use super::scopes::Entities;
use super::{Call, Entity, Names, ObjectId, Placed, Role, ScopeId, Shape, TypeId};
use crate::syntax::{Kind, Node};

/// What the context needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    Statement,
    /// Of this type, which may be unknown.
    Value(TypeId),
}

impl Want {
    pub const ANY: Self = Self::Value(TypeId::UNKNOWN);
}

/// A prefix is dereferenced if it is an access value.
pub(crate) enum Meaning<'a> {
    Object(ObjectId),
    /// The object of the type whose declaration or body this is.
    Current(ScopeId, TypeId),
    Type(TypeId),
    Exception(Name),
    Field(Placed<'a>, ObjectId),
    /// A component of a type that was not scanned.
    ForeignField(Placed<'a>),
    Dereference(Placed<'a>),
    /// The node is an `Apply`.
    Index,
    Slice,
    Conversion(TypeId, Placed<'a>),
    Call(Box<Call<'a>>),
    /// What a call gives access to, as in the indexing of a container.
    Referenced(Box<Call<'a>>),
    /// No name, or an attribute.
    Expression,
    Unknown,
}

impl<'a> Names<'a> {
    /// What a direct or an expanded name denotes. `None` for any other expression.
    pub fn entities(&mut self, placed: Placed<'a>) -> Option<Entities<'a>> {
        let Placed { node, env } = placed;
        match node.kind {
            Kind::Identifier | Kind::StringLiteral | Kind::CharacterLiteral => {
                let key = self.recent.key(node.name, env);
                if let Some(known) = self.recent.get(&key) {
                    return Some(known);
                }
                let mut found = self.lookup(node.name, env);
                if found.is_empty() {
                    found = self.undeclared(node, env);
                }
                self.recent.put(key, &found);
                Some(found)
            }
            Kind::SelectedComponent => match self.entities(placed.part(0))?.first() {
                Some(package @ Entity::Package(_)) => Some(self.member(*package, node, env)),
                // Inside a generic unit, its name is that of the instance.
                Some(Entity::Generic(generic))
                    if self.enclosing_instance(*generic, env).is_some() =>
                {
                    Some(self.member(
                        Entity::Package(self.enclosing_instance(*generic, env)?),
                        node,
                        env,
                    ))
                }
                // A variable may hide the name of a construct around it.
                Some(Entity::Object(object))
                    if self[*object].declaration.kind != Kind::Identifier =>
                {
                    None
                }
                prefix => {
                    let home = match prefix {
                        Some(Entity::Object(object)) => Some(self[*object].env.scope),
                        _ => None,
                    };
                    let enclosed = self.in_enclosing(node, env, home);
                    match prefix {
                        _ if !enclosed.is_empty() => Some(enclosed),
                        Some(foreign @ Entity::Foreign(_)) => {
                            Some(self.member(*foreign, node, env))
                        }
                        _ => None,
                    }
                }
            },
            _ => None,
        }
    }

    pub fn meaning(&mut self, placed: Placed<'a>, want: Want) -> Meaning<'a> {
        let node = placed.node;
        let is_name = matches!(
            node.kind,
            Kind::Identifier | Kind::SelectedComponent | Kind::Apply
        );
        let meaning = self.deeper(|names| match node.kind {
            Kind::Apply => names.application(placed, want),
            Kind::Operator => names
                .operator_call(placed, want)
                .map_or(Meaning::Expression, Meaning::Call),
            Kind::Attribute if ["class", "base"].contains(&node.name.as_str()) => {
                Meaning::Type(names.subtype(placed))
            }
            Kind::CharacterLiteral => match (want, names.call(placed, &[], want)) {
                (Want::Value(ty), Some(call))
                    if names.root(ty) == names.root(call.result) && ty != TypeId::UNKNOWN =>
                {
                    Meaning::Call(call)
                }
                _ => Meaning::Expression,
            },
            _ if is_name => names.simple_name(placed, want),
            _ => Meaning::Expression,
        });
        meaning.unwrap_or(Meaning::Unknown)
    }

    fn simple_name(&mut self, placed: Placed<'a>, want: Want) -> Meaning<'a> {
        let meaning = self.noncallable(placed);
        let is_indirect = |names: &mut Self| {
            let ty = names.type_of(placed.part(0));
            matches!(names.shape(ty), Shape::Callback(_))
        };
        match meaning {
            Some(Meaning::Object(_) | Meaning::Field(..))
                if want == Want::Statement && self.is_callback(placed) =>
            {
                self.indirect_call(placed, &[])
            }
            Some(Meaning::Dereference(_)) if is_indirect(self) => {
                self.indirect_call(placed.part(0), &[])
            }
            Some(Meaning::ForeignField(_)) if want == Want::Statement => {
                self.foreign_method(placed, &[])
            }
            Some(meaning) if want != Want::Statement || !matches!(meaning, Meaning::Field(..)) => {
                meaning
            }
            _ => self
                .call(placed, &[], want)
                .map_or(Meaning::Unknown, Meaning::Call),
        }
    }

    /// `None` if the name is that of a subprogram, an entry or a literal.
    fn noncallable(&mut self, placed: Placed<'a>) -> Option<Meaning<'a>> {
        let Some(entities) = self.entities(placed) else {
            let prefix = placed.part(0);
            if placed.node.name == "all" {
                return Some(Meaning::Dereference(prefix));
            }
            let whole = self.type_of(prefix);
            let whole = self.designated_or_self(whole);
            return match self.members(whole, placed.node.name).first() {
                Some(Entity::Object(field))
                    if self[*field].role == Role::Component
                        && self.is_hidden_field(*field, placed.env)
                        && !self.neighbours(whole, placed.node.name).is_empty() =>
                {
                    None
                }
                Some(Entity::Object(field)) => Some(Meaning::Field(prefix, *field)),
                Some(_) => None,
                None => (self.neighbours(whole, placed.node.name).is_empty())
                    .then_some(Meaning::ForeignField(prefix)),
            };
        };
        Some(match entities.first() {
            Some(Entity::Object(object)) => Meaning::Object(*object),
            Some(Entity::Type(ty)) => match self.instance_scope(*ty, placed.env) {
                Some(scope) => Meaning::Current(scope, *ty),
                None => Meaning::Type(*ty),
            },
            Some(Entity::Exception(name)) => Meaning::Exception(*name),
            Some(Entity::Sub(_) | Entity::Literal(..) | Entity::Foreign(_)) => return None,
            // An inherited literal may have the name of a library unit.
            _ => return None,
        })
    }

    fn application(&mut self, placed: Placed<'a>, want: Want) -> Meaning<'a> {
        let (prefix, arguments) = (placed.part(0), placed.node.arguments());
        let head = match prefix.node.kind {
            Kind::Identifier | Kind::SelectedComponent | Kind::StringLiteral => {
                self.noncallable(prefix)
            }
            Kind::Attribute => Some(self.meaning(prefix, Want::ANY)),
            _ => None,
        };
        match (head, placed.argument(0)) {
            (Some(Meaning::Type(ty) | Meaning::Current(_, ty)), Some(operand)) => {
                return Meaning::Conversion(ty, operand);
            }
            (Some(Meaning::Expression), _) => return Meaning::Expression,
            (Some(Meaning::ForeignField(_)), _) => return self.foreign_method(prefix, arguments),
            (Some(Meaning::Dereference(pointer)), _) if self.is_callback(pointer) => {
                return self.indirect_call(pointer, arguments);
            }
            // An operation can have the name of a private component.
            (None | Some(Meaning::Field(..)), _) => {
                if let Some(call) = self.call(prefix, arguments, want) {
                    return Meaning::Call(call);
                }
            }
            _ => {}
        }
        let whole = self.type_of(prefix);
        let whole = self.designated_or_self(whole);
        match (self.shape(whole), placed.argument(0)) {
            (Shape::Callback(_), _) => self.indirect_call(prefix, arguments),
            (Shape::Array(_) | Shape::Foreign, Some(first)) if self.is_range(first) => {
                Meaning::Slice
            }
            (Shape::Array(_), _) => Meaning::Index,
            (Shape::Foreign, _) if whole != TypeId::UNKNOWN && want != Want::Statement => {
                Meaning::Index
            }
            (Shape::Record, _) => self
                .indexing(prefix, whole, arguments)
                .map_or(Meaning::Unknown, Meaning::Referenced),
            (Shape::Foreign, _) if whole != TypeId::UNKNOWN || want != Want::Statement => {
                self.foreign_method(placed, arguments)
            }
            _ => Meaning::Unknown,
        }
    }

    fn is_callback(&mut self, value: Placed<'a>) -> bool {
        let ty = self.type_of(value);
        matches!(self.shape(ty), Shape::Callback(_))
    }

    pub fn is_range(&mut self, placed: Placed<'a>) -> bool {
        match placed.node.kind {
            Kind::Range | Kind::Constrained => true,
            Kind::Attribute => ["range", "base", "class"].contains(&placed.node.name.as_str()),
            Kind::Identifier | Kind::SelectedComponent => {
                matches!(
                    self.entities(placed).unwrap_or_default().first(),
                    Some(Entity::Type(_))
                )
            }
            _ => false,
        }
    }

    /// As far as the expression shows it without its context.
    pub fn type_of(&mut self, placed: Placed<'a>) -> TypeId {
        if let Some(known) = self.expression_types.get(&placed.key()) {
            return *known;
        }
        self.expression_types.insert(placed.key(), TypeId::UNKNOWN);
        let ty = match self.meaning(placed, Want::ANY) {
            Meaning::Object(object) | Meaning::Field(_, object) => self.object_type(object),
            Meaning::Current(_, ty) | Meaning::Type(ty) | Meaning::Conversion(ty, _) => ty,
            meaning @ (Meaning::Dereference(_) | Meaning::Slice | Meaning::Index) => {
                let prefix = self.type_of(placed.part(0));
                let whole = self.designated_or_self(prefix);
                match meaning {
                    Meaning::Index => self.element(whole),
                    Meaning::Slice => self.unconstrained(whole),
                    _ => whole,
                }
            }
            Meaning::Call(call) if call.is_ambiguous => TypeId::UNKNOWN,
            Meaning::Call(call) => call.result,
            Meaning::Referenced(call) => self.designated_or_self(call.result),
            Meaning::Expression => self
                .deeper(|names| names.expression_type(placed))
                .unwrap_or(TypeId::UNKNOWN),
            _ => TypeId::UNKNOWN,
        };
        self.expression_types.insert(placed.key(), ty);
        ty
    }

    fn expression_type(&mut self, placed: Placed<'a>) -> TypeId {
        let node = placed.node;
        match node.kind {
            Kind::NumericLiteral if self.text(node).contains('.') => TypeId::ANY_REAL,
            Kind::NumericLiteral => TypeId::ANY_INTEGER,
            Kind::StringLiteral => TypeId::ANY_STRING,
            Kind::CharacterLiteral => TypeId::CHARACTER,
            Kind::PrimaryNull | Kind::Allocator => TypeId::ANY_ACCESS,
            Kind::Aggregate => TypeId::ANY_COMPOSITE,
            Kind::QualifiedExpression => self.subtype(placed.part(0)),
            Kind::RelationMembership | Kind::QuantifiedExpression => TypeId::BOOLEAN,
            Kind::IfExpression => self.type_of(placed.part(1)),
            Kind::CaseExpression => self.type_of(placed.with(node.part(1).last())),
            Kind::Operator => {
                let operands: Vec<Placed> =
                    node.parts().map(|operand| placed.with(operand)).collect();
                self.operator_type(&node.name, &operands)
            }
            Kind::Apply if ["first", "last"].contains(&node.part(0).name.as_str()) => {
                self.range_type(placed.part(0), placed.argument(0))
            }
            Kind::Apply => self.type_of(placed.part(0)),
            Kind::Attribute => match node.name.as_str() {
                "first" | "last" => self.range_type(placed, None),
                "succ" | "pred" | "val" | "min" | "max" | "value" | "mod" => {
                    let ty = self.type_of(placed.part(0));
                    self.unconstrained(ty)
                }
                "old" => self.type_of(placed.part(0)),
                "length" | "pos" | "count" | "size" | "modulus" => TypeId::ANY_INTEGER,
                "image" | "img" => TypeId::STRING,
                "callable" | "terminated" | "valid" => TypeId::BOOLEAN,
                name if is_access_attribute(name) => TypeId::ANY_ACCESS,
                _ => TypeId::UNKNOWN,
            },
            _ => TypeId::UNKNOWN,
        }
    }

    /// The type that the operands of a predefined operator have in common.
    pub fn operand_type(&mut self, operands: &[Placed<'a>]) -> TypeId {
        let ranked = operands.iter().map(|operand| {
            let ty = self.type_of(*operand);
            let is_character = operand.node.kind == Kind::CharacterLiteral;
            ((ty == TypeId::UNKNOWN, ty.is_universal(), is_character), ty)
        });
        ranked
            .min_by_key(|pair| pair.0)
            .map_or(TypeId::UNKNOWN, |pair| pair.1)
    }

    pub(super) fn operator_type(&mut self, operator: &str, operands: &[Placed<'a>]) -> TypeId {
        match operator.trim_matches('"') {
            "=" | "/=" | "<" | "<=" | ">" | ">=" | "then" | "else" => TypeId::BOOLEAN,
            "**" => self.operand_type(&operands[..operands.len().min(1)]),
            "&" => {
                let mut arrays: Vec<_> = operands
                    .iter()
                    .map(|operand| self.type_of(*operand))
                    .collect();
                arrays
                    .retain(|ty| !ty.is_universal() && matches!(self.shape(*ty), Shape::Array(_)));
                // One operand may be an element of the other.
                let elements: Vec<_> = arrays.iter().map(|array| self.element(*array)).collect();
                let elements: Vec<_> = elements
                    .into_iter()
                    .map(|element| self.base(element))
                    .collect();
                let mut arrays = arrays.into_iter().map(|array| self.base(array));
                arrays
                    .find(|array| !elements.contains(array))
                    .unwrap_or(TypeId::ANY_STRING)
            }
            _ => {
                let ty = self.operand_type(operands);
                self.base(ty)
            }
        }
    }
}

pub(crate) fn is_access_attribute(name: &str) -> bool {
    matches!(name, "access" | "unchecked_access" | "unrestricted_access")
}

impl Node {
    pub fn names_address(&self) -> bool {
        self.contains(|node| node.kind == Kind::Attribute && node.name == "address")
    }

    pub(crate) fn takes_access(&self) -> bool {
        self.kind == Kind::Attribute && is_access_attribute(&self.name)
    }
}

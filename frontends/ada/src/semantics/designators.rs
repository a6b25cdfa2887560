//! Which subprogram or entry a name means where it is not called.

use std::rc::Rc;

use deadlock_model::Name;

use super::overloads::UNSURE;
use super::{Actual, Call, Entity, Names, Placed, Profile, SubId, SubKind, Target, TypeId, Want};
use crate::bounds::MAX_DEFINITION_DEPTH;
use crate::syntax::Kind;

impl<'a> Names<'a> {
    /// What a name denotes where a profile is expected: in a renaming, an actual or an `'Access`.
    pub fn designate(&mut self, name: Placed<'a>, profile: &Rc<Profile<'a>>) -> Call<'a> {
        let open = vec![Actual::Open; profile.parameters.len()];
        let call = |target| Call {
            profile: profile.clone(),
            ..Call::new(
                target,
                open.clone(),
                profile.result.unwrap_or(TypeId::UNKNOWN),
            )
        };
        match name.node.kind {
            Kind::Attribute => return call(Target::Attribute(name)),
            Kind::SelectedComponent if name.node.name == "all" => {
                return call(Target::Indirect(name.part(0)));
            }
            Kind::Apply => {
                return Call {
                    index: name.argument(0),
                    ..self.designate(name.part(0), profile)
                };
            }
            _ => {}
        }
        let mut candidates = self.candidates(name);
        let types: Vec<TypeId> = profile
            .parameters
            .iter()
            .map(|parameter| parameter.ty)
            .collect();
        if candidates.prefix.is_none() {
            self.add_inherited(&mut candidates, name, name.node.name, &types, Want::ANY);
        }
        let is_operator = name.node.name.starts_with('"');
        // Up to its declaration, an operator's name means the predefined one.
        candidates.entities.retain(|entity| {
            !(is_operator
                && matches!(entity, Entity::Sub(sub) if self.is_declared_after(*sub, name)))
        });
        let ranked = candidates
            .entities
            .iter()
            .filter_map(|entity| match *entity {
                Entity::Literal(ty, position) => {
                    let cost = self.distance(profile.result?, ty)?;
                    Some((cost, call(Target::Literal(position))))
                }
                Entity::Foreign(home) if !is_operator => {
                    Some((3 * UNSURE, call(Target::Foreign(home))))
                }
                Entity::Sub(sub) => {
                    let (own, is_member) = (self.profile(sub), self.owner(sub).is_some());
                    let prefix = candidates.prefix.filter(|_| !is_member).map(Actual::Prefix);
                    let rest = own.parameters.get(usize::from(prefix.is_some())..)?;
                    if rest.len() != types.len() || own.result.is_some() != profile.result.is_some()
                    {
                        return None;
                    }
                    let pairs = types
                        .iter()
                        .copied()
                        .zip(rest.iter().map(|parameter| parameter.ty))
                        .chain(profile.result.zip(own.result));
                    let cost: u32 = pairs
                        .map(|(ty, wanted)| self.distance(ty, wanted))
                        .sum::<Option<u32>>()?;
                    let found = Call {
                        object: candidates.object.filter(|_| is_member),
                        arguments: prefix.into_iter().chain(open.clone()).collect(),
                        profile: own,
                        ..call(Target::Sub(sub))
                    };
                    (!is_operator || cost < UNSURE).then_some((cost, found))
                }
                _ => None,
            });
        let fallback = if is_operator {
            Target::Operator(name.node.name)
        } else {
            Target::Foreign(name.node.name)
        };
        ranked
            .min_by_key(|(cost, _)| *cost)
            .map_or_else(|| call(fallback), |(_, found)| found)
    }

    /// The same call, of what its target renames.
    pub fn through_renamings(&mut self, mut call: Call<'a>) -> Call<'a> {
        for _ in 0..MAX_DEFINITION_DEPTH {
            let Target::Sub(sub) = call.target else {
                return call;
            };
            let SubKind::Renames(renamed) = self.implementation(sub) else {
                return call;
            };
            if renamed
                .node
                .contains(|node| node.name == "all" || node.kind == Kind::Apply)
            {
                let detail = "The renamed name is evaluated at each call, and not once.";
                self.gap(renamed.node, detail);
            }
            let mut arguments = std::mem::take(&mut call.arguments).into_iter();
            call = Call {
                is_statement: call.is_statement,
                ..self.designate(renamed, &call.profile)
            };
            for open in call
                .arguments
                .iter_mut()
                .filter(|actual| matches!(actual, Actual::Open))
            {
                *open = arguments.next().unwrap_or(Actual::Open);
            }
        }
        Call {
            target: Target::Foreign(Name::default()),
            ..call
        }
    }

    /// A call whose arguments all come from generated code.
    pub fn open_call(&mut self, sub: SubId) -> Call<'a> {
        let profile = self.profile(sub);
        let (open, result) = (vec![Actual::Open; profile.parameters.len()], profile.result);
        Call {
            profile,
            ..Call::new(Target::Sub(sub), open, result.unwrap_or(TypeId::UNKNOWN))
        }
    }

    /// The entry that a requeue, an accept statement or a `'Count` names.
    pub fn entry_named(&mut self, name: Placed<'a>, profile: &Rc<Profile<'a>>) -> Option<Call<'a>> {
        let is_entry = |names: &Self, call: &Call| matches!(call.target, Target::Sub(sub) if names[sub].is_entry());
        let calls = [profile.clone(), Rc::default()].map(|profile| {
            let call = self.designate(name, &profile);
            self.through_renamings(call)
        });
        calls
            .into_iter()
            .find(|call| is_entry(self, call))
            .or_else(|| {
                let (family, index) = match name.node.kind {
                    Kind::Apply => (name.part(0), name.argument(0)),
                    _ => (name, None),
                };
                let candidates = self.candidates(family);
                let sub = candidates.entities.iter().find_map(|entity| match entity {
                    Entity::Sub(sub) if self[*sub].is_entry() => Some(*sub),
                    _ => None,
                })?;
                Some(Call {
                    object: candidates.object,
                    index,
                    ..self.open_call(sub)
                })
            })
    }
}

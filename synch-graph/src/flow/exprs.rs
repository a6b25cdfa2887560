//! Expressions over abstract values.

use deadlock_model::{Expr, Literal, Prim};
use smallvec::SmallVec;

use super::shape::{Alt, Alts, Shape, Shapes};
use super::{Flow, Scope};

pub(super) type Operands = SmallVec<[Shape; 6]>;

impl Flow<'_> {
    pub(super) fn eval_all(&mut self, exprs: &[Expr], scope: &Scope) -> Operands {
        exprs.iter().map(|expr| self.eval(expr, scope)).collect()
    }

    pub(super) fn eval(&mut self, expr: &Expr, scope: &Scope) -> Shape {
        match expr {
            Expr::Var(var) => scope.vars[var.0 as usize],
            Expr::Literal(Literal::Atom(name)) => self.shapes.atom(*name),
            Expr::Literal(Literal::Nil) => Shape::NIL,
            Expr::Literal(_) => Shape::DATA,
            Expr::Unknown => Shape::ANY,
            Expr::Tuple(parts) => {
                let parts = self.eval_all(parts, scope);
                self.shapes.tuple(&parts)
            }
            Expr::List(parts) => {
                let mut items = self.eval_all(parts, scope);
                let tail = items.pop().unwrap_or(Shape::NIL);
                self.shapes.prepend(&items, tail)
            }
            Expr::Map(parts) => {
                let parts = self.eval_all(parts, scope);
                let pairs: Operands = parts
                    .chunks(2)
                    .map(|pair| self.shapes.tuple(pair))
                    .collect();
                let pairs = self.shapes.join_all(pairs);
                self.shapes.single(Alt::Map(pairs))
            }
            Expr::Closure(function, captures) => {
                let captures = self.eval_all(captures, scope);
                self.make_closure(*function, &captures, scope)
            }
            Expr::Prim(Prim::Myself, _) => self.myself(scope),
            Expr::Prim(prim @ (Prim::And | Prim::Or), operands) => {
                let first = self.eval(&operands[0], scope);
                let (goes_on, stops) = if *prim == Prim::And {
                    (Shape::TRUE, Shape::FALSE)
                } else {
                    (Shape::FALSE, Shape::TRUE)
                };
                let second = if self.shapes.may_equal(first, goes_on) {
                    self.eval(&operands[1], scope)
                } else {
                    Shape::NONE
                };
                if self.shapes.may_equal(first, stops) {
                    self.shapes.join(second, stops)
                } else {
                    second
                }
            }
            Expr::Prim(prim, exprs) => {
                let operands = self.eval_all(exprs, scope);
                if operands.contains(&Shape::NONE) {
                    return Shape::NONE;
                }
                primitive(&mut self.shapes, *prim, exprs, &operands)
            }
        }
    }

    pub(super) fn myself(&mut self, scope: &Scope) -> Shape {
        scope
            .class
            .map_or(Shape::ANY, |class| self.shapes.single(Alt::Process(class)))
    }
}

pub(super) fn truth(may_hold: bool, may_fail: bool) -> Shape {
    match (may_hold, may_fail) {
        (true, true) => Shape::BOOLEAN,
        (true, false) => Shape::TRUE,
        (false, _) => Shape::FALSE,
    }
}

fn position(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Literal(Literal::Int(number)) => usize::try_from(*number).ok()?.checked_sub(1),
        _ => None,
    }
}

/// Whether values of this alternative pass a type test, or `None` if some do.
fn passes(prim: Prim, alt: &Alt) -> Option<bool> {
    use Prim::{IsAtom, IsFunction, IsList, IsMap, IsProcess, IsTuple, IsUnknown};
    match (prim, alt) {
        (IsUnknown, _) => Some(matches!(alt, Alt::Blob(_) | Alt::Outside { .. })),
        (_, Alt::Blob(_) | Alt::Outside { .. })
        | (IsFunction, Alt::Closure(_) | Alt::Named(..)) => None,
        (IsAtom | IsTuple | IsMap | IsFunction | IsProcess, Alt::Data) => Some(false),
        (_, Alt::Data) | (Prim::IsReference, Alt::Handle(_) | Alt::Table(_) | Alt::Process(_)) => {
            None
        }
        (IsAtom, Alt::Atom(_))
        | (IsTuple, Alt::Tuple(..))
        | (IsMap, Alt::Map(_))
        | (IsList, Alt::Nil | Alt::Exact(_) | Alt::List(_))
        | (IsProcess, Alt::Process(_)) => Some(true),
        _ => Some(false),
    }
}

fn primitive(shapes: &mut Shapes, prim: Prim, exprs: &[Expr], operands: &[Shape]) -> Shape {
    match (prim, operands) {
        (_, &[value, ..])
            if prim == Prim::IsUnknown || deadlock_model::Kinds::tested_by(prim).is_some() =>
        {
            let verdicts = || shapes.alts(value).iter().map(|alt| passes(prim, alt));
            truth(
                verdicts().any(|v| v != Some(false)),
                verdicts().any(|v| v != Some(true)),
            )
        }
        (Prim::Equal | Prim::Equivalent, &[a, b]) => truth(
            shapes.may_equal(a, b),
            a != b || shapes.as_atom(a).is_none(),
        ),
        (Prim::Not, &[value]) => truth(
            shapes.may_equal(value, Shape::FALSE),
            shapes.may_equal(value, Shape::TRUE),
        ),
        (Prim::Less | Prim::IsRecord | Prim::MapHas | Prim::IsExported, _) => Shape::BOOLEAN,
        (Prim::FunctionNamed, &[module, name]) => {
            let [module, name] = [module, name].map(|part| shapes.limit(part, 0));
            shapes.single(Alt::Named(module, name))
        }
        (
            Prim::Element | Prim::SetElement | Prim::Field | Prim::SetFields | Prim::TupleToList,
            _,
        ) => on_tuple(shapes, prim, exprs, operands),
        (Prim::MapGet | Prim::MapPut | Prim::MapRemove | Prim::MapMerge | Prim::MapToList, _) => {
            on_map(shapes, prim, operands)
        }
        (Prim::Head, &[list]) => shapes.project(list, |_, alt| head(alt)),
        (Prim::Tail, &[list]) => shapes.project(list, |shapes, alt| tail(shapes, alt, 1)),
        (Prim::Append, &[front, back]) => shapes.project(front, |shapes, alt| match alt {
            Alt::Nil | Alt::Exact(_) => shapes.prepend(alt.parts(), back),
            Alt::List(element) => shapes.prepend(&[*element, *element], Shape::ANY.max(back)),
            _ => Shape::DATA,
        }),
        (Prim::ListToTuple | Prim::TextToAtom | Prim::Host | Prim::Opaque, _) => match prim {
            Prim::ListToTuple => shapes.blob(operands),
            _ => Shape::ANY,
        },
        _ => Shape::DATA,
    }
}

pub(super) fn head(alt: &Alt) -> Shape {
    match alt {
        Alt::Exact(_) | Alt::List(_) => alt.parts()[0],
        Alt::Data => Shape::DATA,
        _ => Shape::NONE,
    }
}

pub(super) fn tail(shapes: &mut Shapes, alt: &Alt, skipped: usize) -> Shape {
    match alt {
        Alt::Exact(items) if items.len() >= skipped => {
            shapes.prepend(&items[skipped..], Shape::NIL)
        }
        Alt::List(element) => shapes.list_of(*element),
        Alt::Data => Shape::DATA,
        _ => Shape::NONE,
    }
}

fn on_tuple(shapes: &mut Shapes, prim: Prim, exprs: &[Expr], operands: &[Shape]) -> Shape {
    let is_record = matches!(prim, Prim::Field | Prim::SetFields);
    let whole = operands[usize::from(matches!(prim, Prim::Element | Prim::SetElement))];
    let size = is_record
        .then(|| position(&exprs[2]))
        .flatten()
        .map(|last| last + 1);
    let fits = |shapes: &Shapes, parts: &[Shape]| {
        !is_record || (Some(parts.len()) == size && shapes.may_equal(parts[0], operands[1]))
    };
    if matches!(prim, Prim::Element | Prim::Field | Prim::TupleToList) {
        let index = match prim {
            Prim::Element => position(&exprs[0]),
            Prim::Field => position(&exprs[3]),
            _ => None,
        };
        let part = shapes.project(whole, |shapes, alt| match (alt, index) {
            (Alt::Tuple(_, parts), Some(index)) if fits(shapes, parts) => {
                parts.get(index).copied().unwrap_or(Shape::NONE)
            }
            (Alt::Tuple(_, parts), None) => shapes.join_all(parts.iter().copied()),
            _ => Shape::NONE,
        });
        return if prim == Prim::TupleToList {
            shapes.list_of(part)
        } else {
            part
        };
    }
    let changes: SmallVec<[(Option<usize>, Shape); 4]> = match prim {
        Prim::SetElement => smallvec::smallvec![(position(&exprs[0]), operands[2])],
        _ => (3..operands.len())
            .step_by(2)
            .map(|at| (position(&exprs[at]), operands[at + 1]))
            .collect(),
    };
    let mut all = Shape::NONE;
    for alt in shapes.alts(whole) {
        let mut parts = match (alt, size) {
            (Alt::Tuple(_, parts), _) if fits(shapes, parts) => parts.to_vec(),
            (Alt::Blob(inside), Some(size)) => {
                let mut parts = vec![shapes.part_of_blob(*inside); size];
                parts[0] = operands[1];
                parts
            }
            (Alt::Blob(_), None) => return shapes.blob(operands),
            _ => continue,
        };
        for &(index, value) in &changes {
            match index.and_then(|index| parts.get_mut(index)) {
                Some(part) => *part = value,
                None => parts
                    .iter_mut()
                    .skip(1)
                    .for_each(|part| *part = shapes.join(*part, value)),
            }
        }
        let changed = shapes.tuple(&parts);
        all = shapes.join(all, changed);
    }
    all
}

pub(super) fn pairs(shapes: &mut Shapes, map: Shape) -> Shape {
    shapes.project(map, |_, alt| match alt {
        Alt::Map(pairs) => *pairs,
        _ => Shape::NONE,
    })
}

fn on_map(shapes: &mut Shapes, prim: Prim, operands: &[Shape]) -> Shape {
    let mut own = pairs(shapes, operands[operands.len() - 1]);
    if matches!(prim, Prim::MapPut | Prim::MapRemove)
        && let Some(key) = shapes.as_atom(operands[0])
    {
        let others = shapes
            .alts(own)
            .iter()
            .filter(|pair| pair.tag() != Some(key));
        own = shapes.intern(&others.cloned().collect::<Alts>());
    }
    let added = match prim {
        Prim::MapGet => return shapes.look_up(own, operands[0]),
        Prim::MapToList => return shapes.list_of(own),
        Prim::MapPut => shapes.tuple(&operands[..2]),
        Prim::MapMerge => pairs(shapes, operands[0]),
        _ => Shape::NONE,
    };
    let all = shapes.join(own, added);
    shapes.single(Alt::Map(all))
}

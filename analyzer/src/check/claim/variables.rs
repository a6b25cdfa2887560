//! From a path to the part of a variable that it names.

use deadlock_checker::{Admission, Cell, Sighting};
use deadlock_ltl::{Segment, SegmentKind};
use deadlock_model::{Expr, FunctionId, Layout, Literal, Name, Variable, array};

use super::resolve::{Resolver, inside, leading_words, span_of, unique};
use crate::input::claim_error::{Checked, Mistake};

/// The process that a path has led into, and the function that it starts in.
#[derive(Clone, Copy)]
struct Host {
    group: usize,
    root: FunctionId,
}

impl<'a> Resolver<'a> {
    pub fn variable(&mut self, path: &[Segment]) -> Checked<(Cell, &'a Layout)> {
        let words = leading_words(path);
        if let [instance, next, ..] = &path[words.len()..]
            && let (SegmentKind::Instance(_), SegmentKind::Name(_)) = (&instance.kind, &next.kind)
            && let Some(root) = self.root_named(&path[..words.len()])?
        {
            let (process, rest) = path.split_at(words.len() + 1);
            let group = self.group(Admission::StartsIn(vec![root]), process)?;
            return self.variable_of(Some(Host { group, root }), path, rest);
        }
        self.variable_of(None, path, path)
    }

    /// `rest` is the end of the path that is still to be followed.
    fn variable_of(
        &mut self,
        host: Option<Host>,
        path: &[Segment],
        rest: &[Segment],
    ) -> Checked<(Cell, &'a Layout)> {
        let (variable, used) = self.declaration(host, rest)?;
        let mut cell = Cell {
            block: variable.block,
            key: variable.key,
            parts: Vec::new(),
            owner: host.filter(|_| variable.is_local).map(|host| host.group),
            initial: None,
            literals: Vec::new(),
            is_set: Sighting::default(),
        };
        let mut layout = &variable.layout;
        for position in path.len() - rest.len() + used..path.len() {
            layout = match (layout, &path[position].kind) {
                (Layout::Process(root), SegmentKind::Name(_)) => {
                    let (process, rest) = path.split_at(position);
                    let group = self.group(Admission::HeldIn(cell), process)?;
                    return self.variable_of(Some(Host { group, root: *root }), path, rest);
                }
                _ => self.part(layout, &path[position], &mut cell.parts)?,
            };
        }
        let whole = variable.initial.as_ref();
        let initial = whole.and_then(|whole| cell.parts.iter().try_fold(whole, part_of));
        cell.initial = initial.filter(|expr| is_constant(expr)).cloned();
        if let Layout::Number(literals) = layout {
            cell.literals = literals.clone();
        }
        Ok((cell, layout))
    }

    /// The variable that takes up most of the path, and how many segments that is.
    fn declaration(&self, host: Option<Host>, path: &[Segment]) -> Checked<(&'a Variable, usize)> {
        let (program, words) = (self.program, leading_words(path));
        let home = host.map(|host| program.function(host.root).name);
        let variables = program.symbols.variables.iter().filter_map(|variable| {
            let path = home.map_or(Some(variable.path.as_str()), |home| {
                inside(&variable.path, &home)
            })?;
            Some((Name::from(path), variable))
        });
        for used in (1..=words.len()).rev() {
            let found = self.matching(variables.clone(), &words[..used]);
            if let Some(variable) = unique(found, &span_of(&path[..used]))? {
                return Ok((variable, used));
            }
        }
        let (written, span) = (words.join("."), span_of(&path[..words.len()]));
        let message = match home {
            Some(home) => format!("{} has no variable `{written}`", self.shortened(&home)),
            None => format!("there is no variable `{written}`"),
        };
        let roots = program.symbols.roots.iter();
        let roots: Vec<Name> = roots.map(|id| program.function(*id).name).collect();
        let names: Vec<Name> = variables.map(|variable| variable.0).collect();
        let names = (names.iter()).filter(|name| self.is_in_sight(name) && !roots.contains(name));
        Err(Mistake::new(&span, message).offering(names.map(|name| self.shortened(name))))
    }

    /// Adds the keys that lead to the part.
    fn part(
        &mut self,
        whole: &'a Layout,
        segment: &Segment,
        keys: &mut Vec<Literal>,
    ) -> Checked<&'a Layout> {
        let mistake = |message: String| Mistake::new(&segment.span, message);
        match (whole, &segment.kind) {
            (Layout::Record(_), SegmentKind::Name(name)) => {
                let mut fields = fields(whole, &[]);
                let is_named =
                    |pair: &Field| pair.0.last().is_some_and(|key| self.is_same(key, name));
                let Some(position) = fields.iter().position(is_named) else {
                    let names = fields.iter().filter_map(|field| field.0.last());
                    return Err(mistake(format!("there is no part `{name}`")).offering(names));
                };
                let (path, layout) = fields.swap_remove(position);
                keys.extend(path.into_iter().map(Literal::Atom));
                Ok(layout)
            }
            (
                Layout::Array {
                    literals,
                    bounds,
                    element,
                },
                SegmentKind::Index(term),
            ) => {
                let index = self.index(term, literals)?;
                if let Some((low, high)) = bounds.filter(|pair| !(pair.0..=pair.1).contains(&index))
                {
                    return Err(mistake(format!("the indexes go from {low} to {high}")));
                }
                keys.push(Literal::Int(index));
                Ok(element)
            }
            (Layout::Other, _) => Err(mistake("a claim cannot look inside this".into())),
            (_, SegmentKind::Index(_)) => Err(mistake("only an array has an index".into())),
            (_, SegmentKind::Name(name)) => Err(mistake(format!("there is no part `{name}`"))),
            _ => Err(mistake("this cannot follow the name of a variable".into())),
        }
    }
}

/// The keys that lead to a part with a name, and its layout.
type Field<'a> = (Vec<Name>, &'a Layout);

fn fields<'a>(record: &'a Layout, way: &[Name]) -> Vec<Field<'a>> {
    let Layout::Record(parts) = record else {
        return Vec::new();
    };
    let field = |(name, layout): &'a (Name, Layout)| {
        let way = [way, &[*name]].concat();
        match name.starts_with('#') {
            true => fields(layout, &way),
            false => vec![(way, layout)],
        }
    };
    parts.iter().flat_map(field).collect()
}

fn part_of<'e>(whole: &'e Expr, key: &Literal) -> Option<&'e Expr> {
    let Expr::Map(entries) = whole else {
        return None;
    };
    let at = |key: &Literal| {
        let mut entries = entries.chunks(2);
        entries.find(|entry| matches!(&entry[0], Expr::Literal(own) if own == key))
    };
    at(key).or(at(&Literal::Atom(array::OTHERS.into())))?.get(1)
}

fn is_constant(value: &Expr) -> bool {
    let mut is_constant = true;
    value.walk(&mut |expr| is_constant &= matches!(expr, Expr::Literal(_) | Expr::Prim(..)));
    is_constant
}

//! `alias`, `import` and `require`, and what they make names mean.

use std::sync::Arc;

use deadlock_beam::tree::Signature;
use deadlock_model::{Name, name, plain_name};

use super::{Expander, Scope};
use crate::syntax::{Ast, Form};

#[derive(Clone, Default)]
pub(crate) struct Env {
    /// Empty outside of any.
    pub module: Name,
    aliases: Vec<(Name, Name)>,
    imports: Vec<Import>,
    /// The modules whose macros may be used.
    required: Vec<Name>,
}

#[derive(Clone)]
struct Import {
    module: Name,
    only: Option<Vec<Signature>>,
    except: Vec<Signature>,
}

/// Where a function is from that its caller's module does not define.
pub(crate) enum Origin {
    Imported(Name),
    /// The one import whose exports are not all known.
    Presumed(Name),
    Unknown,
}

impl Env {
    pub fn requires(&self, module: Name) -> bool {
        module == self.module || self.required.contains(&module)
    }

    pub fn require(self: &mut Arc<Self>, module: Name) {
        if !self.requires(module) {
            Arc::make_mut(self).required.push(module);
        }
    }

    pub(super) fn alias(self: &mut Arc<Self>, short: &str, module: Name) {
        Arc::make_mut(self).aliases.push((name(short), module));
    }

    /// The module that these segments name, if the first is an alias.
    pub(super) fn aliased(&self, segments: &str) -> Option<Name> {
        let (first, rest) = segments.split_at(segments.find('.').unwrap_or(segments.len()));
        let (_, module) = self.aliases.iter().rev().find(|alias| alias.0 == first)?;
        Some(match rest {
            "" => *module,
            _ => name(&format!("{module}{rest}")),
        })
    }

    /// The module that this code names without being run.
    pub fn module_named(&self, code: &Ast) -> Option<Name> {
        match (&code.form, code.children()) {
            (Form::Atom(module), _) => Some(*module),
            (Form::Var((name, _)), _) if *name == "__MODULE__" => Some(self.module),
            (Form::Alias(name), []) if name.starts_with("Elixir.") || *name == "Elixir" => {
                Some(*name)
            }
            (Form::Alias(name), []) => self.aliased(name).or_else(|| Some(nested("Elixir", name))),
            (Form::Alias(name), [base]) => Some(nested(&self.module_named(base)?, name)),
            _ => None,
        }
    }
}

pub(super) fn nested(outer: &str, inner: &str) -> Name {
    name(&[outer, ".", inner].concat())
}

fn last_segment(module: &str) -> &str {
    module.rsplit('.').next().unwrap_or(module)
}

fn signatures(list: &Ast) -> Vec<Signature> {
    let signature = |(name, arity): (Name, &Ast)| Some((name, arity.int()?.try_into().ok()?));
    list.keywords().filter_map(signature).collect()
}

impl Expander<'_> {
    /// The modules of `A` or `A.{B, C}`.
    pub(super) fn modules_named(&mut self, code: &Ast, scope: &mut Scope) -> Option<Vec<Name>> {
        let (Form::Aliases, [base, members @ ..]) = (&code.form, code.children()) else {
            return Some(vec![self.evaluate(code, scope)?.atom()?]);
        };
        let base = self.evaluate(base, scope)?.atom()?;
        let member = |node: &Ast| match node.form {
            Form::Alias(inner) => Some(nested(&base, &inner)),
            Form::Atom(inner) => Some(nested(&base, last_segment(&inner))),
            _ => None,
        };
        members.iter().map(member).collect()
    }

    /// Carries out an `alias`, an `import` or a `require`.
    pub fn direct(&mut self, directive: &str, arguments: &[Ast], scope: &mut Scope) -> Option<()> {
        let (target, options) = (arguments.first()?, arguments.get(1));
        let option = |key| options.and_then(|option| option.keyword(key));
        for module in self.modules_named(target, scope)? {
            match option("as").map(|node| &node.form) {
                Some(Form::Alias(short) | Form::Atom(short)) => {
                    scope.env.alias(last_segment(short), module)
                }
                _ if directive == "alias" => {
                    scope.env.alias(last_segment(plain_name(&module)), module)
                }
                _ => {}
            }
            if directive != "alias" {
                scope.env.require(module);
            }
            if directive == "import" {
                let [only, except] = ["only", "except"].map(|key| {
                    let list = self.evaluate(option(key)?, scope)?;
                    list.items().map(|_| signatures(&list))
                });
                let imports = &mut Arc::make_mut(&mut scope.env).imports;
                imports.retain(|import| import.module != module);
                if module != "Elixir.Kernel" {
                    imports.push(Import {
                        module,
                        only,
                        except: except.unwrap_or_default(),
                    });
                }
            }
        }
        Some(())
    }

    pub fn origin(&mut self, signature: Signature, env: &Env) -> Origin {
        let mut possible = Vec::new();
        for import in env.imports.iter().rev() {
            let exports = |module: &super::Module| {
                let definition = module.definitions.get(&signature);
                (
                    definition.is_some_and(|definition| definition.is_public),
                    module.is_open,
                )
            };
            match &import.only {
                _ if import.except.contains(&signature) => {}
                Some(only) if only.contains(&signature) => return Origin::Imported(import.module),
                Some(_) => {}
                None => match self.inspect(import.module, exports) {
                    Some((true, _)) => return Origin::Imported(import.module),
                    Some((false, false)) => {}
                    Some((false, true)) | None => possible.push(import.module),
                },
            }
        }
        match possible[..] {
            [only] if self.inspect(env.module, |module| module.is_open) == Some(false) => {
                Origin::Presumed(only)
            }
            _ => Origin::Unknown,
        }
    }
}

//! Follows includes and conditionals and expands macros, which turns a file into an [`Outline`].

mod conditions;
mod fragments;
mod headers;
mod macros;

use std::sync::Arc;

use deadlock_beam::Outline;
use deadlock_model::{FileId, GapKind, Name, SourceFile, Texts};

use crate::project::Project;
use crate::releases::{self, Releases};
use crate::syntax::{self, Extent, Kind, Node};
use crate::{Include, Options, escript};
pub(crate) use headers::{Header, Headers};
pub(crate) use macros::Macro;
use macros::{Allowance, Expander, Macros};

const MAX_INCLUDE_DEPTH: usize = 32;
/// Headers without guards can include each other exponentially often.
const MAX_INCLUDES: usize = 2000;

#[derive(Clone)]
enum Form {
    Define(Arc<Macro>),
    Other(Node),
}

impl Form {
    fn parse(text: &str) -> Vec<Self> {
        let form = |node: Node| match node.kind {
            Kind::Attribute(name) if name == "define" => {
                let written = text.get(node.extent.start as usize..node.extent.end as usize);
                Macro::define(node.children, written)
                    .map(Arc::new)
                    .map(Self::Define)
            }
            _ => Some(Self::Other(node)),
        };
        syntax::parse_forms(text)
            .into_iter()
            .filter_map(form)
            .collect()
    }
}

/// What all files share.
pub(crate) struct Environment<'a> {
    options: &'a Options,
    pub project: Project,
    headers: Headers,
    defines: Vec<Arc<Macro>>,
}

impl<'a> Environment<'a> {
    pub fn new(options: &'a Options, project: Project, texts: Texts) -> Self {
        let test = options.with_tests.then(|| ("TEST".to_owned(), None));
        let define = |(name, value): &(String, Option<String>)| {
            Macro::parse(name, value.as_deref().unwrap_or("true"))
        };
        let defines = options.defines.iter().chain(&test).map(define).collect();
        Self {
            options,
            project,
            headers: Headers::new(texts),
            defines,
        }
    }

    /// The header that `includer` names while `source` is compiled.
    pub fn header(
        &self,
        name: &str,
        includer: &SourceFile,
        source: &SourceFile,
        package: u32,
    ) -> Option<Arc<Header>> {
        let (project, headers) = (&self.project, &self.headers);
        if includer.built_in {
            return headers.built_in(name);
        }
        let folders = [includer, source].map(|file| file.path.with_file_name(""));
        headers.answer((name.to_owned(), folders), || {
            let read = |path: Option<std::path::PathBuf>| headers.read(&path?);
            read(project.find_header(name, &includer.path, &source.path, package))
                .or_else(|| headers.built_in(name))
                .or_else(|| read(project.guess_header(name)))
        })
    }

    /// With the code of every release that is left open.
    pub fn outline(&self, file: &SourceFile, package: u32) -> Outline {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_script = escript::is_script(&file.path, &file.text);
        // A script often has the name of a module that it calls.
        let name = if is_script {
            format!("{stem}.escript").into()
        } else {
            stem
        };
        let mut variants: Vec<(Outline, Releases)> = Vec::new();
        let mut left = Releases::ALL
            .those(|number| self.options.otp_release.is_none_or(|named| number == named));
        while let Some(release) = left.representative() {
            let mut preprocessor = Preprocessor {
                environment: self,
                source: file,
                package,
                release,
                alike: left,
                macros: Macros::default(),
                allowance: Allowance::default(),
                outline: Outline::new(name.as_ref().into(), file.built_in),
                including: Vec::new(),
                include_count: 0,
            };
            if let Some((earlier, _)) = variants.last() {
                preprocessor.outline.headers = earlier.headers.clone();
            }
            preprocessor.predefine();
            let forms = Form::parse(&escript::code(&file.text));
            preprocessor.run(forms.into_iter(), file, FileId(0));
            preprocessor.heed_platform_macros();
            let Preprocessor {
                mut outline,
                alike,
                allowance,
                ..
            } = preprocessor;
            outline.refusal = allowance.refusal;
            outline
                .exports
                .extend(is_script.then(|| ("main".into(), 1)));
            left = left.those(|number| !alike.has(number));
            variants.push((outline, alike));
        }
        releases::merge(variants)
    }
}

/// The state of one `-if`, `-ifdef` or `-ifndef`.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Active,
    /// No branch has been taken yet.
    Waiting,
    Done,
}

struct Preprocessor<'a> {
    environment: &'a Environment<'a>,
    source: &'a SourceFile,
    package: u32,
    release: u32,
    /// The releases that would have read the same code so far.
    alike: Releases,
    macros: Macros,
    allowance: Allowance,
    outline: Outline,
    including: Vec<FileId>,
    include_count: usize,
}

impl Preprocessor<'_> {
    fn set(&mut self, name: &str, value: Kind) {
        self.macros.undefine(name.into());
        self.macros.define(Macro::constant(
            name.into(),
            Node::leaf(value, Extent::default()),
        ));
    }

    fn predefine(&mut self) {
        let environment = self.environment;
        let release = environment.options.otp_release;
        let release = release.map_or(Kind::Release, |release| Kind::Int(release.into()));
        self.set("OTP_RELEASE", release.clone());
        self.set("MACHINE", Kind::Atom("BEAM".into()));
        self.set("BEAM", Kind::Atom("true".into()));
        self.set(
            "FILE",
            Kind::Text(
                self.source
                    .path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
            ),
        );
        self.name_module();
        for name in ["FEATURE_AVAILABLE", "FEATURE_ENABLED"] {
            let body = Some(Node::leaf(Kind::Atom("true".into()), Extent::default()));
            self.macros.define(Arc::new(Macro {
                name: name.into(),
                parameters: Some(vec!["Feature".into()]),
                body,
                text: None,
            }));
        }
        if self.source.built_in {
            (environment.defines.iter()).for_each(|define| self.macros.define(define.clone()));
            return self.set("RELEASE", release);
        }
        let build = environment.project.build(self.package);
        let of_build = build.macros.iter().filter(|pair| pair.1.has(self.release));
        for definition in environment
            .defines
            .iter()
            .chain(of_build.map(|pair| &pair.0))
        {
            self.macros.define(definition.clone());
        }
        for option in &build.compile {
            (self.outline).add_compiler_option(&option.moved_to(Extent::default()), FileId(0));
        }
    }

    /// A macro that only some releases define parts them, if the file or a header names it.
    fn heed_platform_macros(&mut self) {
        if self.source.built_in {
            return;
        }
        let headers = self.outline.headers.iter();
        let files = headers.chain([self.source]);
        for (definition, releases) in &self.environment.project.build(self.package).macros {
            let alike = self
                .alike
                .those(|number| releases.has(number) == releases.has(self.release));
            let names_it = |file: &SourceFile| file.text.contains(definition.name.as_str());
            if alike != self.alike && files.clone().any(names_it) {
                self.alike = alike;
            }
        }
    }

    fn name_module(&mut self) {
        self.set("MODULE", Kind::Atom(self.outline.name));
        self.set(
            "MODULE_STRING",
            Kind::Text(self.outline.name.as_str().into()),
        );
    }

    fn run(&mut self, forms: impl Iterator<Item = Form>, file: &SourceFile, id: FileId) {
        let mut branches: Vec<(Branch, Extent)> = Vec::new();
        for form in forms {
            if self.allowance.refusal.is_some() {
                return;
            }
            let is_active = branches
                .last()
                .is_none_or(|(branch, _)| *branch == Branch::Active);
            let mut node = match form {
                Form::Define(definition) if is_active => {
                    self.macros.define(definition);
                    continue;
                }
                Form::Define(_) => continue,
                Form::Other(node) => node,
            };
            let directive = match node.kind {
                Kind::Attribute(name) => name.as_str(),
                _ => "",
            };
            match (directive, branches.last_mut()) {
                ("if" | "ifdef" | "ifndef", _) => {
                    let branch = if is_active {
                        self.test(directive, &mut node, file, id)
                    } else {
                        Branch::Done
                    };
                    branches.push((branch, node.extent));
                }
                ("elif" | "else", Some((branch @ Branch::Waiting, _))) => {
                    *branch = self.test(directive, &mut node, file, id)
                }
                ("elif" | "else", Some((branch, _))) => *branch = Branch::Done,
                ("endif", Some(_)) => drop(branches.pop()),
                ("elif" | "else" | "endif", None) => {
                    self.outline.gap(
                        id,
                        node.extent,
                        GapKind::Syntax,
                        format!("This -{directive} has no -if."),
                    );
                }
                _ if is_active => self.form(directive, node, file, id),
                _ => {}
            }
        }
        for (_, extent) in branches {
            self.outline.gap(
                id,
                extent,
                GapKind::Syntax,
                "This conditional has no -endif.".into(),
            );
        }
    }

    fn test(&mut self, directive: &str, node: &mut Node, file: &SourceFile, id: FileId) -> Branch {
        Expander::new(&self.macros, &file.text, &mut self.allowance).expand(node, 0);
        let operand = node.children.first();
        let is_defined = || operand?.name().map(|name| self.macros.is_defined(name));
        let holds = match directive {
            "else" => Some(true),
            "ifdef" => is_defined(),
            "ifndef" => is_defined().map(|is_defined| !is_defined),
            _ => operand.and_then(|condition| {
                let holds = |release| conditions::holds(condition, &self.macros, release);
                self.alike = self
                    .alike
                    .those(|number| holds(number) == holds(self.release));
                holds(self.release)
            }),
        };
        if holds.is_none() {
            let cause = "The condition cannot be evaluated, and is taken to be false.";
            self.outline
                .gap(id, node.extent, GapKind::Construct, cause.into());
        }
        if holds == Some(true) {
            Branch::Active
        } else {
            Branch::Waiting
        }
    }

    fn form(&mut self, directive: &str, mut node: Node, file: &SourceFile, id: FileId) {
        let mut expander = Expander::new(&self.macros, &file.text, &mut self.allowance);
        let extent = node.extent;
        expander.expand(&mut node, 0);
        // A macro for a whole attribute reads as the negation of a call.
        if (expander.is_damaged || matches!(node.kind, Kind::Operator(_)))
            && matches!(directive, "" | "record")
            && let Some(nodes) = fragments::reparse(
                &file.text,
                extent,
                &self.macros,
                &mut self.allowance.fragments,
            )
        {
            node = Node::new(Kind::Clauses, extent, nodes);
            Expander::new(&self.macros, &file.text, &mut self.allowance).expand(&mut node, 0);
        }
        let name: Option<Name> = node.children.first().and_then(Node::name);
        match (directive, name) {
            ("undef", Some(name)) => self.macros.undefine(name),
            ("module", Some(name)) => {
                self.outline.name = name;
                self.name_module();
            }
            ("include" | "include_lib", _) => self.include(&node, file, id),
            _ => macros::items(node)
                .into_iter()
                .for_each(|form| self.outline.add(form, id)),
        }
    }

    fn include(&mut self, node: &Node, file: &SourceFile, id: FileId) {
        let name: String = node.children.iter().filter_map(Node::text).collect();
        let header = (self.environment).header(&name, file, self.source, self.package);
        self.outline.includes.push(Include {
            name: name.clone(),
            includer: id.0,
        });
        let Some(header) = header else {
            return self.outline.gap(
                id,
                node.extent,
                GapKind::MissingHeader,
                format!("The header {name} was not found."),
            );
        };
        let header_id = self.outline.header_id(&header.file);
        if self.including.contains(&header_id) {
            let is_conditional = |form: &Form| matches!(form, Form::Other(Node { kind: Kind::Attribute(name), .. }) if name.starts_with("if"));
            if !header.forms().iter().any(is_conditional) {
                let cause = format!("The header {name} includes itself, and was read only once.");
                (self.outline).gap(id, node.extent, GapKind::UnreadableFile, cause);
            }
            return;
        }
        self.include_count += 1;
        if self.including.len() >= MAX_INCLUDE_DEPTH || self.include_count > MAX_INCLUDES {
            self.allowance.refusal = Some(format!(
                "Its includes pass the limit of {MAX_INCLUDE_DEPTH} in depth or of {MAX_INCLUDES} in all."
            ));
            return;
        }
        self.including.push(header_id);
        self.run(header.forms().iter().cloned(), &header.file, header_id);
        self.including.pop();
    }
}

//! A module after preprocessing: its declarations, and its functions as syntax.

use deadlock_model::{FileId, Gap, GapKind, Name, SourceFile, Traits};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::tree::{Extent, Kind, Node, Signature};

pub struct Outline {
    pub name: Name,
    pub is_library: bool,
    /// Until linking, file 0 is the module's own and file `n` is `headers[n - 1]`.
    pub headers: Vec<SourceFile>,
    pub includes: Vec<Include>,
    pub definitions: Vec<Definition>,
    /// Indexes into `definitions`.
    pub by_signature: FxHashMap<Signature, u32>,
    /// The functions that lost a clause to a syntax error.
    pub damaged: FxHashSet<Name>,
    pub exports: Vec<Signature>,
    pub exports_all: bool,
    /// A macro that was not expanded may define more.
    pub is_incomplete: bool,
    /// It is Elixir, in which a key or a text may turn out to be a call.
    pub is_elixir: bool,
    /// The module of each imported function.
    pub imports: FxHashMap<Signature, Name>,
    /// The [`Kind::Field`]s of each record.
    pub records: FxHashMap<Name, Vec<Node>>,
    pub callbacks: Vec<Signature>,
    pub behaviours: Vec<Name>,
    pub transforms: Vec<Name>,
    /// What the attributes of a library model say about its functions.
    pub traits: FxHashMap<Signature, Traits>,
    /// The place of an `-on_load` attribute.
    pub on_load: Option<(FileId, Extent)>,
    pub gaps: Vec<Gap>,
    /// The limit that the file has passed, so that none of it counts.
    pub refusal: Option<String>,
}

/// One look for a header, or for the module that defines a macro or a struct. The code of a file depends on what each of them finds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Include {
    pub name: String,
    pub includer: u32,
}

pub struct Definition {
    pub signature: Signature,
    pub file: FileId,
    pub clauses: Vec<Node>,
}

impl Outline {
    pub fn new(name: Name, is_library: bool) -> Self {
        Self {
            name,
            is_library,
            headers: Vec::new(),
            includes: Vec::new(),
            definitions: Vec::new(),
            by_signature: FxHashMap::default(),
            damaged: FxHashSet::default(),
            exports: Vec::new(),
            exports_all: false,
            is_incomplete: false,
            is_elixir: false,
            imports: FxHashMap::default(),
            records: FxHashMap::default(),
            callbacks: Vec::new(),
            behaviours: Vec::new(),
            transforms: Vec::new(),
            traits: FxHashMap::default(),
            on_load: None,
            gaps: Vec::new(),
            refusal: None,
        }
    }

    pub fn header_id(&mut self, header: &SourceFile) -> FileId {
        let known = self
            .headers
            .iter()
            .position(|file| file.path == header.path);
        let index = known.unwrap_or_else(|| {
            self.headers.push(header.clone());
            self.headers.len() - 1
        });
        FileId(index as u32 + 1)
    }

    pub fn gap(&mut self, file: FileId, extent: Extent, kind: GapKind, detail: String) {
        self.gaps.push(Gap {
            span: extent.in_file(file),
            kind,
            detail,
        });
    }

    /// Takes in all but the functions of the same file as other releases compile it. That one has
    /// started from this one's headers.
    pub fn absorb(&mut self, other: Self) {
        fn add<T: PartialEq>(all: &mut Vec<T>, mut new: Vec<T>) {
            new.retain(|own| !all.contains(own));
            all.extend(new);
        }
        self.headers = other.headers;
        self.includes.extend(other.includes);
        self.damaged.extend(other.damaged);
        self.exports_all |= other.exports_all;
        self.refusal = self.refusal.take().or(other.refusal);
        add(&mut self.exports, other.exports);
        add(&mut self.callbacks, other.callbacks);
        add(&mut self.behaviours, other.behaviours);
        add(&mut self.transforms, other.transforms);
        add(&mut self.gaps, other.gaps);
        let mut differs = false;
        for (function, module) in other.imports {
            differs |= *self.imports.entry(function).or_insert(module) != module;
        }
        let plain = |fields: &[Node]| {
            Vec::from_iter(fields.iter().map(|field| field.moved_to(Extent::default())))
        };
        for (name, fields) in other.records {
            differs |= plain(&fields) != plain(self.records.entry(name).or_insert(fields));
        }
        if differs {
            let cause =
                "A record or an import differs between releases of OTP, and only one is read.";
            self.gap(
                FileId(0),
                Extent::default(),
                GapKind::Construct,
                cause.into(),
            );
        }
    }

    /// Adds a form whose macros are expanded.
    pub fn add(&mut self, form: Node, file: FileId) {
        match (&form.kind, &form.children[..]) {
            (Kind::Attribute(name), _) => self.add_attribute(name.as_str(), form, file),
            (Kind::FunctionClause, [name, arguments, ..]) => match name.atom() {
                Some(name) => self.add_clause((name, arguments.children.len() as u32), form, file),
                None => self.gap(
                    file,
                    name.extent,
                    GapKind::Construct,
                    "The name of the function cannot be read.".into(),
                ),
            },
            (Kind::Unreadable(kind, cause), name) => {
                self.damaged.extend(name.first().and_then(Node::atom));
                self.gap(file, form.extent, *kind, cause.to_string());
            }
            _ => self.gap(
                file,
                form.extent,
                GapKind::Syntax,
                "This is neither an attribute nor a function.".into(),
            ),
        }
    }

    fn add_clause(&mut self, signature: Signature, clause: Node, file: FileId) {
        let index = *self.by_signature.entry(signature).or_insert_with(|| {
            self.definitions.push(Definition {
                signature,
                file,
                clauses: Vec::new(),
            });
            self.definitions.len() as u32 - 1
        });
        // Behaviours older than -callback list their callbacks in this function.
        if signature.0 == "behaviour_info" {
            self.callbacks.extend(clause.signatures());
        }
        let definition = &mut self.definitions[index as usize];
        if definition.file == file {
            definition.clauses.push(clause);
        } else {
            let cause = format!(
                "The function {}/{} is already defined in another file.",
                signature.0, signature.1
            );
            self.gap(file, clause.extent, GapKind::Construct, cause);
        }
    }

    pub fn add_compiler_option(&mut self, option: &Node, file: FileId) {
        self.exports_all |= option.is_atom("export_all");
        if let [tag, module] = &option.children[..]
            && tag.is_atom("parse_transform")
            && let Some(module) = module.atom()
        {
            self.transforms.push(module);
            if !crate::library::HARMLESS_TRANSFORMS.contains(&module.as_str()) {
                let cause = format!("The parse transform {module} is not run.");
                self.gap(file, option.extent, GapKind::Construct, cause);
            }
        }
    }

    fn add_attribute(&mut self, attribute: &str, mut form: Node, file: FileId) {
        let first = form.children.first().and_then(Node::atom);
        match (attribute, first) {
            ("record", Some(name)) => {
                form.children.remove(0);
                self.records.entry(name).or_insert(form.children);
                return;
            }
            ("export", _) => self.exports.extend(form.signatures()),
            ("import", Some(module)) => self.imports.extend(
                form.signatures()
                    .into_iter()
                    .map(|function| (function, module)),
            ),
            ("behaviour" | "behavior", _) => self.behaviours.extend(first),
            ("on_load", _) => self.on_load = Some((file, form.extent)),
            ("optional_callbacks", _) => self.callbacks.extend(form.signatures()),
            ("callback", _) => {
                let name = form.children.iter().filter_map(Node::atom).next_back();
                let arguments = form
                    .child(&Kind::TypeSignature)
                    .and_then(|signature| signature.children.first());
                self.callbacks
                    .extend(name.zip(arguments.map(|list| list.children.len() as u32)));
                return;
            }
            ("compile", _) => {
                return form.walk(&mut |option| self.add_compiler_option(option, file));
            }
            ("server_loop" | "atomic" | "detached" | "shared" | "resumes", _)
                if self.is_library =>
            {
                for function in form.signatures() {
                    let traits = self.traits.entry(function).or_default();
                    traits.server_loop |= attribute == "server_loop";
                    traits.atomic |= attribute == "atomic";
                    traits.detached |= attribute == "detached";
                    traits.resumes |= attribute == "resumes";
                    traits.shared |= attribute == "shared";
                }
            }
            _ => return,
        }
        form.walk(&mut |node| {
            if let Kind::Unreadable(kind, cause) = node.kind {
                self.gap(file, node.extent, kind, cause.to_string());
            }
        });
    }
}

//! Application resource files, and the modules that stand for them.

use deadlock_model::{FileId, Name};

use crate::declarations::quoted;
use crate::outline::Outline;
use crate::tree::{Extent, Kind, Node};

/// What an `.app` or `.app.src` file says.
pub struct Resource {
    name: Name,
    /// The callback module, its arguments, the environment, what it needs, and its start phases.
    spec: [Node; 5],
    /// Where starting and stopping are reported.
    extent: Extent,
}

impl Resource {
    pub fn of(terms: &[Node]) -> Option<Self> {
        terms.iter().find_map(|term| {
            let [tag, name, properties] = &term.children[..] else {
                return None;
            };
            let property = |key| Node::property(&properties.children, key);
            let extent = property("mod").unwrap_or(name).extent;
            let nil = || Node::leaf(Kind::List, extent);
            let [environment, needs, phases] = ["env", "applications", "start_phases"]
                .map(|key| property(key).cloned().unwrap_or_else(nil));
            let (module, arguments) = match property("mod").map(|callback| &callback.children[..]) {
                Some([module, arguments]) => (module.clone(), arguments.clone()),
                _ => (atom("undefined", extent), nil()),
            };
            let spec = [module, arguments, environment, needs, phases];
            Some(Self {
                name: name.atom().filter(|_| tag.is_atom("application"))?,
                spec,
                extent,
            })
        })
    }

    /// For one whose text is in no file.
    pub fn move_to(&mut self, extent: Extent) {
        self.extent = extent;
        (self.spec.iter_mut()).for_each(|part| *part = part.moved_to(extent));
    }

    /// The module `application NAME`, through which a client starts and stops it.
    pub fn outline(&self) -> Outline {
        let mut outline = Outline::new(format!("application {}", self.name).as_str().into(), false);
        self.add_controls(&mut outline, ["start", "stop"]);
        outline
    }

    /// The text of the resource file that a callback module would have, if the scan has none.
    pub fn assumed_text(module: Name) -> String {
        let name = module.strip_suffix("_app").unwrap_or(&module);
        format!(
            "{{application, {}, [{{mod, {{{}, []}}}}]}}.\n",
            quoted(name),
            quoted(&module)
        )
    }

    /// For a callback module that no scanned file describes: it gets the controls itself, at its `start/2`.
    pub fn attach_to(mut self, outline: &mut Outline) -> bool {
        let start = outline.by_signature.get(&("start".into(), 2));
        let start = start.map(|index| &outline.definitions[*index as usize]);
        let Some(start) = start.filter(|definition| definition.file.0 == 0) else {
            return false;
        };
        self.move_to(start.clauses[0].head_extent());
        self.add_controls(outline, ["start application", "stop application"]);
        true
    }

    /// Exports two functions of these names, which start it and stop it.
    fn add_controls(&self, outline: &mut Outline, [starter, stopper]: [&str; 2]) {
        let (extent, name) = (self.extent, atom(&self.name, self.extent));
        let start = [name.clone()]
            .into_iter()
            .chain(self.spec[..3].iter().cloned())
            .collect();
        for (function, target, arguments) in
            [(starter, "$start", start), (stopper, "stop", vec![name])]
        {
            let remote = Node::new(
                Kind::Remote,
                extent,
                vec![atom("application", extent), atom(target, extent)],
            );
            let call = Node::new(
                Kind::Call,
                extent,
                vec![remote, Node::new(Kind::Arguments, extent, arguments)],
            );
            outline.add(clause(function, Vec::new(), call), FileId(0));
            outline.exports.push((function.into(), 0));
        }
    }
}

/// The library module whose `spec/1` gives `{Module, Arguments, Environment, Needs, Phases}` or `undefined`.
pub(crate) fn catalogue<'r>(resources: impl Iterator<Item = &'r Resource>) -> Outline {
    let nowhere = Extent::default();
    let mut outline = Outline::new("$applications".into(), true);
    outline.exports_all = true;
    let known = resources.map(|resource| {
        let spec = Node::new(Kind::Tuple, nowhere, resource.spec.to_vec());
        (atom(&resource.name, nowhere), spec.moved_to(nowhere))
    });
    let other = (
        Node::leaf(Kind::Var("_".into()), nowhere),
        atom("undefined", nowhere),
    );
    for (name, spec) in known.chain([other]) {
        outline.add(clause("spec", vec![name], spec), FileId(0));
    }
    outline
}

fn atom(name: &str, extent: Extent) -> Node {
    Node::leaf(Kind::Atom(name.into()), extent)
}

fn clause(name: &str, parameters: Vec<Node>, result: Node) -> Node {
    let extent = result.extent;
    let parts = vec![
        atom(name, extent),
        Node::new(Kind::Arguments, extent, parameters),
        Node::new(Kind::Body, extent, vec![result]),
    ];
    Node::new(Kind::FunctionClause, extent, parts)
}

//! Reads the HTML and SVG that the binary writes. Both are well-formed XML.

use roxmltree::{Document, Node, ParsingOptions};

#[track_caller]
pub fn parse(text: &str) -> Document<'_> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text, options).unwrap_or_else(|error| panic!("{error}: {text}"))
}

/// The elements with this tag or class.
pub fn select<'a, 'i>(root: Node<'a, 'i>, name: &str) -> Vec<Node<'a, 'i>> {
    let has_class = |node: &Node| {
        let classes = node.attribute("class").unwrap_or_default();
        classes.split(' ').any(|own| own == name)
    };
    let all = root.descendants();
    all.filter(|own| own.has_tag_name(name) || has_class(own))
        .collect()
}

pub fn text(node: Node) -> String {
    let texts = node.descendants().filter(Node::is_text);
    texts.filter_map(|own| own.text()).collect()
}

pub fn texts(root: Node, name: &str) -> Vec<String> {
    select(root, name).into_iter().map(text).collect()
}

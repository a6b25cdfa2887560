//! A drawing in the language of Graphviz.

use super::drawing::{Drawing, Tone};
use crate::wording::clipped;

/// Graphviz refuses very long strings.
const LINE_LENGTH: usize = 200;

pub(super) fn render(drawing: &Drawing) -> String {
    let mut text = format!(
        "digraph {{\n  graph [label={}, labelloc=t, fontname=monospace];\n  \
         node [shape=box, style=\"rounded,filled\", fontname=monospace, fontsize=11];\n  \
         edge [fontname=monospace, fontsize=10];\n",
        quoted([&drawing.caption]),
    );
    for (index, node) in drawing.nodes.iter().enumerate() {
        let (label, fill, look) = (quoted(&node.lines), node.fill(), look(node.tone));
        text += &format!("  n{index} [label={label}, fillcolor=\"{fill}\", {look}];\n");
    }
    for (group, name) in drawing.groups.iter().enumerate() {
        let members =
            (0..drawing.nodes.len()).filter(|index| drawing.nodes[*index].group == Some(group));
        let members = String::from_iter(members.map(|member| format!(" n{member};")));
        text += &format!(
            "  subgraph cluster_{group} {{ label={};{members} }}\n",
            quoted([name])
        );
    }
    for arrow in &drawing.arrows {
        let (from, to, label) = (arrow.from, arrow.to, quoted(&arrow.lines));
        let style = if arrow.pen.is_dashed {
            "dashed"
        } else {
            "solid"
        };
        text += &format!(
            "  n{from} -> n{to} [label={label}, style={style}, {}];\n",
            look(arrow.pen.tone)
        );
    }
    text + "}\n"
}

fn look(tone: Tone) -> String {
    format!(
        "class={}, color=\"{}\", penwidth={}",
        tone.name(),
        tone.colour(),
        tone.width()
    )
}

/// Within a label Graphviz expands both escapes such as `\N` and entities such as `&amp;`.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escaped = |line: &String| {
        let line = clipped(line, LINE_LENGTH).replace('\\', "\\\\");
        line.replace('"', "\\\"").replace('&', "&amp;")
    };
    format!(
        "\"{}\"",
        Vec::from_iter(lines.into_iter().map(escaped)).join("\\n")
    )
}

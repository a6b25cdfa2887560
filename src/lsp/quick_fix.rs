//! Offers to suppress a finding with a comment.

use std::path::Path;

use deadlock_analyzer::Rule;
use deadlock_analyzer::languages::Language;
use gen_lsp_types::{
    Code, CodeAction, CodeActionKind, CodeActionParams, Diagnostic, TextEdit, WorkspaceEdit,
};

use super::documents::BYTE_ORDER_MARK;
use super::positions::Lines;

/// One for each finding among a file's diagnostics that is on the lines in question.
pub fn offers(
    request: &CodeActionParams,
    path: &Path,
    lines: &Lines,
    diagnostics: &[Diagnostic],
) -> Vec<CodeAction> {
    let covers_fixes = |code_action_kind| {
        matches!(
            code_action_kind,
            &CodeActionKind::QuickFix | &CodeActionKind::Empty
        )
    };
    let only = request.context.only.as_ref();
    if only.is_some_and(|kinds| !kinds.iter().any(covers_fixes)) {
        return Vec::new();
    }
    let offer = |diagnostic: &Diagnostic| {
        let (range, asked) = (diagnostic.range, request.range);
        if range.end.line < asked.start.line || asked.end.line < range.start.line {
            return None;
        }
        let mut rules = Rule::ALL.iter().map(|rule| rule.name());
        let rule = rules.find(|rule| diagnostic.code == Some(Code::String((*rule).into())))?;
        let edit = comment_above(range.start.line, rule, path, lines);
        Some(CodeAction {
            title: format!("Suppress this {rule} with a comment"),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic.clone()]),
            edit: Some(WorkspaceEdit {
                changes: Some([(request.text_document.uri.clone(), vec![edit])].into()),
                ..WorkspaceEdit::default()
            }),
            ..CodeAction::default()
        })
    };
    let mut offers: Vec<_> = diagnostics.iter().filter_map(offer).collect();
    offers.dedup_by(|a, b| a.edit == b.edit);
    offers
}

fn comment_above(line: u32, rule: &str, path: &Path, lines: &Lines) -> TextEdit {
    let marker = Language::of(path).unwrap_or(Language::Ada).line_comment();
    let bytes = lines.line(line);
    let text = lines.text[bytes.clone()].trim_start_matches(BYTE_ORDER_MARK);
    let indentation = &text[..text.len() - text.trim_start_matches([' ', '\t']).len()];
    // The last line may have no ending of its own.
    let ending = [text, &lines.text[..bytes.start]]
        .iter()
        .find_map(|text| (["\r\n", "\n", "\r"].into_iter()).find(|word| text.ends_with(word)))
        .unwrap_or("\n");
    let start = bytes.end - text.len();
    let comment = format!("{indentation}{marker} deadlock-scan:ignore {rule} -- reason{ending}");
    TextEdit::new(lines.range(start..start), comment)
}

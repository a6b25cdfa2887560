use super::*;

/// The call comes after 33 characters, of which one takes 2 bytes and one 4.
fn exotic_billing() -> String {
    let billing = BILLING.replace("Price - orders", "Price - length(\"é😀\") - orders");
    format!("\u{feff}{}", billing.replace('\n', "\r\n"))
}

#[test]
fn columns_count_the_agreed_units_on_disk_and_in_a_buffer() {
    let project = shop();
    project.write("billing.erl", exotic_billing());
    for (offer, agreed, start) in [
        (json!(null), "utf-16", 34),
        (json!(["utf-7", "utf-8", "utf-16"]), "utf-8", 37),
        (json!(["utf-32"]), "utf-32", 33),
    ] {
        let overrides = json!({"capabilities": {"general": {"positionEncodings": offer}}});
        let mut editor = start_with(&project, &["--scan-delay", "0"], overrides);
        let call = range(12, start, start + "orders:discount()".len() as u32);
        assert_eq!(editor.capabilities["positionEncoding"], agreed);
        assert_eq!(editor.diagnostics["billing.erl"][0]["range"], call);

        editor.open("billing.erl", &(exotic_billing() + "\r\n"));
        assert_eq!(editor.settle(), CYCLE);
        assert_eq!(editor.diagnostics["billing.erl"][0]["range"], call);
        // A misplaced edit would leave a syntax error, and so keep the finding.
        editor.change("billing.erl", json!([{"range": call, "text": "(1)"}]));
        assert_eq!(editor.settle(), NOTHING);
    }
}

#[test]
fn a_byte_order_mark_counts_only_where_the_editor_has_it() {
    let project = shop();
    let one_line = BILLING.replace('\n', " ");
    let column = one_line.find("orders:discount").unwrap();
    let marked = format!("\u{feff}{one_line}");
    project.write("billing.erl", &marked);
    let mut editor = start(&project);
    let shown = |editor: &Editor| editor.diagnostics["billing.erl"][0]["range"]["start"].clone();
    assert_eq!(shown(&editor)["character"], column);
    editor.open("billing.erl", &marked);
    editor.settle();
    assert_eq!(shown(&editor)["character"], column + 1);
}

#[cfg(unix)]
#[test]
fn files_keep_the_names_that_the_editor_uses() {
    let (project, outer) = (shop(), Project::new(&[]));
    let link = outer.path().join("é #1");
    std::os::unix::fs::symlink(project.path(), &link).unwrap();
    let mut editor = Editor::start(project.command(&["lsp"]), &link, json!({}));
    assert_eq!(editor.settle(), CYCLE);
    editor.open("billing.erl", &fixed_billing());
    assert_eq!(editor.settle(), NOTHING);
}

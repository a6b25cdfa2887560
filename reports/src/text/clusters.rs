//! Many findings among the same processes have one cause in the design, and are shown as one cluster.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use deadlock_analyzer::Finding;
use petgraph::unionfind::UnionFind;

use crate::wording::{counted, printable};

/// The findings of a cluster that are shown in full, and the fewest that make one.
const SHOWN: usize = 3;
const LEAST: usize = 10;

/// The findings to show in full, and a paragraph for the rest of each cluster.
pub(super) fn fold(findings: &[Finding]) -> (Vec<&Finding>, String) {
    let (mut sets, mut firsts) = (UnionFind::new(findings.len()), BTreeMap::new());
    for (index, finding) in findings.iter().enumerate() {
        let waiters = finding.waits().filter(|(_, wait)| wait.on.is_some());
        for (process, wait) in waiters {
            let home = wait
                .chain
                .first()
                .map_or(&wait.location, |frame| &frame.location);
            sets.union(
                *firsts
                    .entry((&process.name, &home.source.path))
                    .or_insert(index),
                index,
            );
        }
    }
    let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..findings.len()).for_each(|index| clusters.entry(sets.find(index)).or_default().push(index));
    let (mut folded, mut text) = (BTreeSet::<usize>::new(), String::new());
    for cluster in clusters
        .values_mut()
        .filter(|cluster| cluster.len() >= LEAST)
    {
        cluster.sort_by_key(|index| Reverse(findings[*index].level()));
        folded.extend(&cluster[SHOWN..]);
        text += &paragraph(&Vec::from_iter(
            cluster.iter().map(|index| &findings[*index]),
        ));
    }
    let shown = (findings.iter().enumerate()).filter(|(index, _)| !folded.contains(index));
    (shown.map(|pair| pair.1).collect(), text)
}

fn paragraph(cluster: &[&Finding]) -> String {
    let waiters = cluster.iter().flat_map(|finding| finding.waits());
    let processes: BTreeSet<_> = waiters.map(|(process, _)| &process.name).collect();
    let mut text = format!(
        "{} among {} processes form one knot. The {SHOWN} gravest are above, and the other formats have all in full.
  Put the processes in layers, and let each wait only for lower ones. The others start at:\n",
        counted(cluster.len(), "finding"),
        processes.len(),
    );
    let mut lines: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for finding in &cluster[SHOWN..] {
        let (location, rule) = (finding.location(), finding.rule.name());
        let own = lines
            .entry((&location.source.path, finding.undecided.is_some(), rule))
            .or_default();
        own.push(location.start().line.to_string());
    }
    for ((path, is_undecided, rule), mut lines) in lines {
        lines.dedup();
        let doubt = if is_undecided { ", undecided" } else { "" };
        let line = format!("{}:{} [{rule}{doubt}]", path.display(), lines.join(", "));
        text += &format!("    {}\n", printable(&line));
    }
    text + "\n"
}

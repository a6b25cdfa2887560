//! Places boxes and routes arrows. `layout-rs` lays out each connected part, and this sets the parts in rows.

use std::collections::BTreeMap;

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use petgraph::visit::DfsPostOrder;

use super::TooLarge;

/// In one connected part.
pub(super) const MOST_ARROWS: usize = 150;
/// In pixels.
const ROW_WIDTH: f64 = 1400.0;
pub(super) const WIDEST: f64 = 2400.0;
const GAP: f64 = 40.0;
const LOOP_WIDTH: f64 = 10.0;

pub(super) struct Link {
    pub from: usize,
    pub to: usize,
    /// The size of its label.
    pub label: Option<Point>,
}

/// The points of cubic Bézier curves: a start, and then two controls and an end for each.
pub(super) type Curve = Vec<Point>;

#[derive(Clone, Default)]
pub(super) struct Route {
    /// From tail to head. A label interrupts it.
    pub curves: Vec<Curve>,
    pub label: Option<Point>,
}

/// One connected part. Its boxes and routes come with their indexes, and boxes are given by their middles.
pub(super) struct Part {
    pub offset: Point,
    pub boxes: Vec<(usize, Point)>,
    pub routes: Vec<(usize, Route)>,
    corners: (Point, Point),
}

/// Also gives the size of the whole.
pub(super) fn arrange(sizes: &[Point], links: &[Link]) -> Result<(Vec<Part>, Point), TooLarge> {
    let mut sets = UnionFind::new(sizes.len());
    for link in links {
        sets.union(link.from, link.to);
    }
    let mut groups: BTreeMap<usize, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
    for node in 0..sizes.len() {
        groups.entry(sets.find(node)).or_default().0.push(node);
    }
    for (index, link) in links.iter().enumerate() {
        groups
            .entry(sets.find(link.from))
            .or_default()
            .1
            .push(index);
    }
    if let Some(arrows) = groups
        .values()
        .map(|pair| pair.1.len())
        .max()
        .filter(|number| *number > MOST_ARROWS)
    {
        return Err(TooLarge { arrows });
    }
    let mut parts = Vec::from_iter(
        groups
            .values()
            .map(|(nodes, list)| narrowly(sizes, links, nodes, list)),
    );
    let size = |part: &Part| part.corners.1.sub(part.corners.0);
    parts.sort_by(|a, b| size(b).y.total_cmp(&size(a).y));
    let width = parts
        .iter()
        .map(|part| size(part).x)
        .fold(ROW_WIDTH, f64::max);
    let (mut next, mut whole) = (Point::zero(), Point::zero());
    for part in &mut parts {
        if next.x + size(part).x > width {
            next = Point::new(0.0, whole.y + GAP);
        }
        part.offset = next.sub(part.corners.0);
        let end = next.add(size(part));
        whole = Point::new(whole.x.max(end.x), whole.y.max(end.y));
        next.x = end.x + GAP;
    }
    Ok((parts, whole))
}

/// A fan of many arrows is wide from top to bottom, and only long from left to right.
fn narrowly(sizes: &[Point], links: &[Link], nodes: &[usize], own: &[usize]) -> Part {
    let width = |part: &Part| part.corners.1.x - part.corners.0.x;
    let downward = lay_out(sizes, links, (nodes, own), Orientation::TopToBottom);
    let across = (width(&downward) > ROW_WIDTH)
        .then(|| lay_out(sizes, links, (nodes, own), Orientation::LeftToRight));
    across
        .filter(|part| width(part) < width(&downward))
        .unwrap_or(downward)
}

/// A label is a box of its own, so that no box or other label can overlap it.
fn lay_out(
    sizes: &[Point],
    links: &[Link],
    (nodes, own): (&[usize], &[usize]),
    direction: Orientation,
) -> Part {
    let mut graph = VisualGraph::new(direction);
    let element = |size| element(size, direction);
    let handles = BTreeMap::from_iter(
        nodes
            .iter()
            .map(|node| (*node, graph.add_node(element(sizes[*node])))),
    );
    let ranks = ranks(nodes, own.iter().map(|index| &links[*index]));
    let is_upward = |link: &Link| ranks[&link.from] > ranks[&link.to];
    let mut labels = BTreeMap::new();
    for &index in own {
        let link = &links[index];
        let mut stops = vec![handles[&link.from]];
        if let Some(size) = link.label {
            stops.push(*labels.entry(index).or_insert(graph.add_node(element(size))));
        }
        stops.extend((link.from != link.to || link.label.is_none()).then(|| handles[&link.to]));
        // The library would turn only one half of a labelled arrow that leads back.
        if is_upward(link) {
            stops.reverse();
        }
        for pair in stops.windows(2) {
            let arrow = Arrow {
                properties: Some(index.to_string()),
                ..Arrow::default()
            };
            graph.add_edge(arrow, pair[0], pair[1]);
        }
    }
    let mut tracer = Tracer::default();
    graph.do_it(false, false, false, &mut tracer);

    let boxes = handles
        .values()
        .chain(labels.values())
        .map(|node| graph.pos(*node).bbox(false));
    let points = boxes
        .flat_map(<[Point; 2]>::from)
        .chain(tracer.0.values().flatten().flatten().copied());
    let corners = points.fold(
        (Point::splat(f64::MAX), Point::splat(f64::MIN)),
        |(low, high), point| {
            (
                Point::new(low.x.min(point.x), low.y.min(point.y)),
                Point::new(high.x.max(point.x), high.y.max(point.y)),
            )
        },
    );
    let route = |(index, mut curves): (usize, Vec<Curve>)| {
        let link = &links[index];
        if is_upward(link) {
            curves.reverse();
            curves.iter_mut().for_each(|curve| curve.reverse());
        } else if link.from == link.to && link.label.is_some() {
            let shifted = |by| {
                Vec::from_iter(curves[0].iter().map(|point| {
                    point.add(if direction.is_top_to_bottom() {
                        Point::new(by, 0.0)
                    } else {
                        Point::new(0.0, by)
                    })
                }))
            };
            curves = vec![shifted(-LOOP_WIDTH), shifted(LOOP_WIDTH)];
            curves[1].reverse();
        }
        let label = labels.get(&index).map(|node| graph.pos(*node).center());
        (index, Route { curves, label })
    };
    Part {
        offset: Point::zero(),
        boxes: handles
            .iter()
            .map(|(node, own)| (*node, graph.pos(*own).center()))
            .collect(),
        routes: tracer.0.into_iter().map(route).collect(),
        corners,
    }
}

fn element(size: Point, direction: Orientation) -> Element {
    let halo = match direction {
        Orientation::TopToBottom => Point::new(30.0, 44.0),
        Orientation::LeftToRight => Point::new(44.0, 14.0),
    };
    let (shape, look) = (ShapeKind::new_box(""), StyleAttr::simple());
    Element {
        pos: Position::new(Point::zero(), size, Point::zero(), halo),
        ..Element::create(shape, look, direction.flip(), size)
    }
}

/// An order from top to bottom in which only the arrows that close a cycle lead upward.
fn ranks<'a>(nodes: &[usize], links: impl Iterator<Item = &'a Link>) -> BTreeMap<usize, usize> {
    let mut graph = DiGraphMap::<usize, ()>::from_edges(links.map(|link| (link.from, link.to)));
    let (mut search, mut finished) = (DfsPostOrder::empty(&graph), Vec::new());
    for &node in nodes {
        search.move_to(graph.add_node(node));
        finished.extend(std::iter::from_fn(|| search.next(&graph)));
    }
    finished.into_iter().rev().zip(0..).collect()
}

/// Keeps the curves of each link. The library's own SVG neither measures nor escapes text as we need.
#[derive(Default)]
struct Tracer(BTreeMap<usize, Vec<Curve>>);

impl RenderBackend for Tracer {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        link: Option<String>,
        _: &str,
    ) {
        let (Some(link), [(start, exit), rest @ ..]) =
            (link.and_then(|text| text.parse().ok()), path)
        else {
            return;
        };
        let (mut curve, mut exit) = (vec![*start], *exit);
        for &(entry, end) in rest {
            curve.extend([exit, entry, end]);
            exit = end.add(end.sub(entry));
        }
        self.0.entry(link).or_default().push(curve);
    }

    fn draw_rect(
        &mut self,
        _: Point,
        _: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

//! Collects the instructions of one function, and gives their jumps real labels.

use deadlock_model::{Expr, Handler, Instr, Label, Span, Var};

/// Until [`Assembler::finish`], a label is an index into `places` and not into the code.
#[derive(Default)]
pub(super) struct Assembler {
    code: Vec<(Instr, Span)>,
    places: Vec<usize>,
    copies: Vec<LateCopy>,
    handlers: Vec<Handler>,
}

/// An assignment that goes before the instruction at `position`.
struct LateCopy {
    position: usize,
    to: Var,
    from: Expr,
}

pub(super) struct Assembly {
    pub code: Box<[Instr]>,
    pub spans: Box<[Span]>,
    pub handlers: Box<[Handler]>,
}

impl Assembler {
    pub fn position(&self) -> usize {
        self.code.len()
    }

    pub fn emit(&mut self, instr: Instr, span: Span) {
        self.code.push((instr, span));
    }

    /// A label that stands at the next instruction until it is placed elsewhere.
    pub fn label(&mut self) -> Label {
        self.places.push(self.position());
        self.places.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.places[label as usize] = self.position();
    }

    pub fn copy_before(&mut self, position: usize, to: Var, from: Expr) {
        self.copies.push(LateCopy { position, to, from });
    }

    pub fn handle(&mut self, handler: Handler) {
        self.handlers.push(handler);
    }

    /// Leaves out code that cannot be reached, and jumps to the next instruction.
    pub fn finish(mut self) -> Assembly {
        let mut kept = self.reachable();
        self.copies.retain(|copy| kept[copy.position]);
        self.copies.sort_by_key(|copy| copy.position);
        let mut sizes = vec![0; self.code.len()];
        self.copies
            .iter()
            .for_each(|copy| sizes[copy.position] += 1);
        let mut next = self.code.len();
        for (position, (instr, _)) in self.code.iter().enumerate().rev() {
            if matches!(instr, Instr::Jump(target) if self.places[*target as usize] <= next) {
                kept[position] = false;
            }
            sizes[position] += Label::from(kept[position]);
            if sizes[position] > 0 {
                next = position;
            }
        }
        let mut starts = vec![0];
        starts.extend(sizes.iter().scan(0, |total, size| {
            *total += size;
            Some(*total)
        }));
        let resolve = |label: &mut Label| *label = starts[self.places[*label as usize]];

        let length = starts[sizes.len()] as usize;
        let (mut code, mut spans) = (Vec::with_capacity(length), Vec::with_capacity(length));
        let mut copies = self.copies.into_iter().peekable();
        for (position, (mut instr, span)) in self.code.into_iter().enumerate() {
            while let Some(copy) = copies.next_if(|copy| copy.position == position) {
                code.push(Instr::Assign(copy.to, copy.from));
            }
            if kept[position] {
                instr.for_each_target(resolve);
                code.push(instr);
            }
            spans.resize(code.len(), span);
        }
        for Handler {
            start, end, target, ..
        } in &mut self.handlers
        {
            [start, end, target].into_iter().for_each(resolve);
        }
        self.handlers.retain(|handler| handler.start < handler.end);
        Assembly {
            code: code.into(),
            spans: spans.into(),
            handlers: self.handlers.into(),
        }
    }

    fn reachable(&mut self) -> Vec<bool> {
        let place = |label: Label| self.places[label as usize];
        let entries = self
            .handlers
            .iter()
            .map(|handler| (place(handler.start), place(handler.target)));
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable();
        let mut entries = entries.into_iter().peekable();
        let mut reached = vec![false; self.code.len() + 1];
        reached[0] = true;
        for (position, (instr, _)) in self.code.iter_mut().enumerate() {
            while let Some((_, target)) = entries.next_if(|(start, _)| *start == position) {
                reached[target] |= reached[position];
            }
            if reached[position] {
                reached[position + 1] |= instr.result().is_some();
                instr.for_each_target(|target| reached[place(*target)] = true);
            }
        }
        reached
    }
}

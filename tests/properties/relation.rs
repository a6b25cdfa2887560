//! Relations between the events of an execution.

/// For each event, the set of those that it is related to.
#[derive(Clone)]
pub struct Relation(pub Vec<u64>);

impl Relation {
    pub fn new(size: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut rows = vec![0; size];
        for (from, to) in pairs {
            rows[from] |= 1 << to;
        }
        Self(rows)
    }

    pub fn of_orders<'a>(size: usize, orders: impl IntoIterator<Item = &'a Vec<usize>>) -> Self {
        let steps = orders.into_iter().flat_map(|order| order.windows(2));
        Self::new(size, steps.map(|pair| (pair[0], pair[1]))).closure()
    }

    pub fn of(size: usize, holds: impl Fn(usize, usize) -> bool) -> Self {
        let pairs = (0..size).flat_map(|from| (0..size).map(move |to| (from, to)));
        Self::new(size, pairs.filter(|(from, to)| holds(*from, *to)))
    }

    pub fn meet(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    /// With the identity.
    pub fn maybe(&self) -> Self {
        self.union(&Self::of(self.0.len(), |from, to| from == to))
    }

    pub fn has(&self, from: usize, to: usize) -> bool {
        self.0[from] >> to & 1 == 1
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a | b).collect())
    }

    pub fn then(&self, other: &Self) -> Self {
        let events = 0..self.0.len();
        let row = |from| {
            let middles = events.clone().filter(|middle| self.has(from, *middle));
            middles.fold(0, |row, middle| row | other.0[middle])
        };
        Self(events.clone().map(row).collect())
    }

    pub fn closure(mut self) -> Self {
        for middle in 0..self.0.len() {
            for from in 0..self.0.len() {
                if self.has(from, middle) {
                    self.0[from] |= self.0[middle];
                }
            }
        }
        self
    }

    pub fn without_identity(self) -> Self {
        let rows = self.0.iter().enumerate();
        Self(rows.map(|(event, row)| row & !(1 << event)).collect())
    }

    pub fn is_irreflexive(&self) -> bool {
        (0..self.0.len()).all(|event| !self.has(event, event))
    }
}

/// Every way to take one item of each list.
pub fn product<T>(lists: &[Vec<T>]) -> Vec<Vec<&T>> {
    lists.iter().fold(vec![Vec::new()], |choices, list| {
        let longer = choices.iter().flat_map(|choice| {
            let with = move |item| [&choice[..], &[item]].concat();
            list.iter().map(with)
        });
        longer.collect()
    })
}

/// The orders of these events that agree with the relation.
pub fn linearisations(events: &[usize], before: &Relation) -> Vec<Vec<usize>> {
    if events.is_empty() {
        return vec![Vec::new()];
    }
    let mut orders = Vec::new();
    for (index, first) in events.iter().enumerate() {
        let rest = [&events[..index], &events[index + 1..]].concat();
        if rest.iter().all(|other| !before.has(*other, *first)) {
            let tails = linearisations(&rest, before).into_iter();
            orders.extend(tails.map(|tail| [vec![*first], tail].concat()));
        }
    }
    orders
}

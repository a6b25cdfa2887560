//! Keeps the cost of a large program in bounds. A process that runs a great deal of code, such as
//! a compiler, is followed only a few calls deep once it has had its share.

use deadlock_model::FunctionId;
use rustc_hash::FxHashMap;

use super::{Flow, Scope, Setting};
use crate::{ClassId, ContextId};

/// Divided by the number of functions, the evaluations that each account gets in full.
const SHARES: usize = 40_000_000;
const LEAST_SHARE: usize = 300;
/// From each multiple of its share on, the depth to which an account is still followed.
const DEPTHS: [(usize, u8); 3] = [(6, 1), (3, 2), (1, 4)];

#[derive(Clone, Copy, Default)]
pub(super) struct Remoteness {
    /// How many calls that cannot synchronize lie between a context and one that can.
    pub distance: u8,
    /// How many calls in user code lie between it and a root, a callback or an API function.
    pub depth: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Payer {
    Class(ClassId),
    /// The clients of one module.
    Clients(deadlock_model::ModuleId),
}

#[derive(Clone, Copy)]
pub(super) struct Account(u32);

pub(super) struct Budget {
    share: usize,
    accounts: FxHashMap<Payer, Account>,
    spent: Vec<usize>,
}

impl Budget {
    pub fn new(functions: usize) -> Self {
        Self {
            share: (SHARES / functions.max(1)).max(LEAST_SHARE),
            accounts: FxHashMap::default(),
            spent: Vec::new(),
        }
    }

    pub fn charge(&mut self, account: Account) {
        self.spent[account.0 as usize] += 1;
    }
}

impl Flow<'_> {
    pub fn evaluations(&self) -> usize {
        self.budget.spent.iter().sum()
    }

    pub(super) fn account_of(&mut self, setting: Setting, caller: Option<&Scope>) -> Account {
        let payer = match (caller, setting.class) {
            (Some(caller), _) => return self.contexts[caller.id.0 as usize].account,
            (_, Some(class)) if class != ClassId::CLIENT => Payer::Class(class),
            _ => Payer::Clients(self.program.function(setting.function).module),
        };
        let Budget {
            accounts, spent, ..
        } = &mut self.budget;
        *accounts.entry(payer).or_insert_with(|| {
            spent.push(0);
            Account(spent.len() as u32 - 1)
        })
    }

    pub(super) fn depth_of_call(&self, callee: FunctionId, scope: &Scope) -> u8 {
        let traits = self.program.function(callee).traits;
        let own = self.contexts[scope.id.0 as usize].remoteness.depth;
        match () {
            _ if traits.server_loop => 0,
            _ if traits.library || traits.closure => own,
            _ => own.saturating_add(1),
        }
    }

    pub(super) fn is_beyond_means(&self, id: ContextId, depth: u8) -> bool {
        let spent = self.budget.spent[self.contexts[id.0 as usize].account.0 as usize];
        let stage = DEPTHS
            .iter()
            .find(|stage| spent >= stage.0 * self.budget.share);
        stage.is_some_and(|stage| depth > stage.1)
    }

    pub(super) fn may_run_again(&self, id: ContextId) -> bool {
        !self.is_beyond_means(id, self.contexts[id.0 as usize].remoteness.depth)
    }
}

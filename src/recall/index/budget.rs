//! The memory that all open indexes may take together, and each one's part of it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::disk::Wake;

/// Every handle refers to the same accounts.
#[derive(Clone, Default)]
pub struct Budget(Arc<Mutex<Vec<Weak<Account>>>>);

struct Account {
    used: AtomicUsize,
    /// Has the index look whether it must shrink.
    wake: Wake,
}

/// One index's claim on the budget, for as long as this lives.
pub struct Allowance {
    /// The whole budget, in bytes.
    pub total: usize,
    budget: Budget,
    own: Arc<Account>,
}

impl Budget {
    pub fn join(&self, total: usize, wake: Wake) -> Allowance {
        let own = Arc::new(Account {
            used: AtomicUsize::new(0),
            wake,
        });
        let mut accounts = self.0.lock();
        accounts.retain(|account| account.strong_count() > 0);
        accounts.push(Arc::downgrade(&own));
        Allowance {
            total,
            budget: self.clone(),
            own,
        }
    }
}

impl Allowance {
    /// What the others leave, and at least an equal part.
    pub fn limit(&self) -> usize {
        let others = self.others();
        let left = self.total.saturating_sub(used_by(&others));
        left.max(self.total / (others.len() + 1))
    }

    /// Records what the index takes now. If that is over the budget, those with more than an equal
    /// part are told to shrink.
    pub fn record(&self, used: usize) {
        self.own.used.store(used, Ordering::Relaxed);
        let others = self.others();
        if used + used_by(&others) <= self.total {
            return;
        }
        let equal_part = self.total / (others.len() + 1);
        for other in others {
            if other.used.load(Ordering::Relaxed) > equal_part {
                (other.wake)();
            }
        }
    }

    fn others(&self) -> Vec<Arc<Account>> {
        let accounts = self.budget.0.lock();
        let open = accounts.iter().filter_map(Weak::upgrade);
        open.filter(|other| !Arc::ptr_eq(other, &self.own))
            .collect()
    }
}

fn used_by(accounts: &[Arc<Account>]) -> usize {
    let used = |account: &Arc<Account>| account.used.load(Ordering::Relaxed);
    accounts.iter().map(used).sum()
}

//! The provider's counts for each request of a session, by the model that served it.

use super::{Listing, Usage};
use crate::settings::Route;

/// What one model was asked.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub route: Route,
    /// What the host knew of its prices when the log was read.
    pub listing: Listing,
    /// Summaries and failed attempts included.
    pub requests: Vec<Usage>,
    /// How many of `requests` were summaries.
    pub summaries: usize,
    /// Replies that came with no counts.
    pub uncounted: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Spending {
    /// In the order of first use.
    accounts: Vec<Account>,
    /// The counts of a request whose reply is not logged yet, and may never be.
    streaming: Option<Usage>,
}

impl Spending {
    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    pub fn account(&self, route: &Route) -> Option<&Account> {
        self.accounts.iter().find(|account| account.route == *route)
    }

    pub(super) fn listed(&mut self, route: &Route, listing: Listing) {
        self.open(route).listing = listing;
    }

    pub(super) fn streamed(&mut self, usage: Usage) {
        self.streaming = Some(usage);
    }

    pub(super) fn replied(&mut self, route: &Route, usage: Option<Usage>) {
        let usage = usage.or(self.streaming.take());
        let account = self.open(route);
        match usage.filter(is_a_count) {
            Some(usage) => account.requests.push(usage),
            None => account.uncounted += 1,
        }
    }

    /// A request that gave no reply is paid for as far as the provider counted it.
    pub(super) fn broke_off(&mut self, route: &Route, usage: Option<Usage>) {
        let usage = usage.or(self.streaming.take());
        self.open(route).requests.extend(usage.filter(is_a_count));
    }

    pub(super) fn summarised(&mut self, route: &Route, usage: Usage) {
        let account = self.open(route);
        if is_a_count(&usage) {
            account.requests.push(usage);
            account.summaries += 1;
        } else {
            account.uncounted += 1;
        }
    }

    fn open(&mut self, route: &Route) -> &mut Account {
        let known = self.accounts.iter().position(|account| account.route == *route);
        let index = known.unwrap_or_else(|| {
            self.accounts.push(Account { route: route.clone(), ..Account::default() });
            self.accounts.len() - 1
        });
        &mut self.accounts[index]
    }
}

/// Some gateways report zeros in place of counts.
fn is_a_count(usage: &Usage) -> bool {
    *usage != Usage::default()
}

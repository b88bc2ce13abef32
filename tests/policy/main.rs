//! The policy's tests. Each request goes through both the library and the built module, in a fresh
//! instance under Kubewarden's host crates, and the two must agree.

mod applications;
mod applies;
mod captures;
mod cli;
mod cli_inputs;
mod cli_types;
mod continued_lines;
mod docs;
mod drivers;
mod group_updates;
mod hidden_sizes;
mod launches;
mod limits;
mod lookups;
mod manual;
mod module;
mod one_verdict;
mod operators;
mod pod_groups;
mod pod_rules;
mod properties_files;
mod random;
mod recognition;
mod released;
mod robustness;
mod settings;
mod stages;
mod stored;
mod support;
mod unclear_roles;
mod units;
mod updates;
mod worker_sizes;
mod workers;

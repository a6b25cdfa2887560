//! Tests of the whole command. They need no Erlang or Ada installation.

#[path = "../support/mod.rs"]
pub mod support;

mod ada;
mod bad_input;
mod baseline;
mod builds;
mod c;
mod check_command;
mod command_line;
mod configuration;
mod corpus;
mod dependencies;
mod elixir;
mod encodings;
mod explain;
mod graph_command;
mod html_format;
mod layouts;
mod library_models;
mod limits;
mod liveness;
mod lost_reply;
mod lsp;
mod macros;
mod manual;
mod message_order;
mod modular;
mod output_files;
mod outside_answers;
mod outside_limits;
mod programs;
mod pruning;
mod refutation;
mod reproduce;
mod review_formats;
mod runtime;
mod sarif_format;
mod schedules;
mod suppression;
mod targets;
mod text_format;
mod timed;
mod timeouts_command;
mod two_nodes;
mod witnesses;

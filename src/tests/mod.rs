//! Tests of the engine on a fake host.

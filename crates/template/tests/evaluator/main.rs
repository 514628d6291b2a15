//! Templates, deployed to a provider that only keeps what it is given.
#![cfg(test)]

mod expressions;
mod fixture;
mod limits;
mod resources;

//! The pages that hold Rust, which `cargo test` runs from here. Each crate runs its own README.

#![cfg_attr(doctest, doc = include_str!("../../README.md"))]
#![cfg_attr(doctest, doc = include_str!("../../docs/dated-data.md"))]
#![cfg_attr(doctest, doc = include_str!("../../docs/from-r-and-scikit-learn.md"))]
#![cfg_attr(doctest, doc = include_str!("../../docs/model-format.md"))]
#![cfg_attr(doctest, doc = include_str!("../../docs/extending.md"))]

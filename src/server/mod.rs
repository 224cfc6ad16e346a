//! The local web server behind `jheft open`.

//! Files in, and what others see of them out.

mod fields;
mod properties;
mod sections;
mod text;

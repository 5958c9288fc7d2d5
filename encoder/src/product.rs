//! Keeps matrix products on the calling thread.
//!
//! rten shares a product of over 64 rows or 128 columns among the threads of the caller's rayon
//! pool. That would escape a low priority, and a turn that waited for those threads would run other
//! turns' work meanwhile. So every product here is no larger than one block.

use std::sync::Once;

use rten_gemm::{GemmExecutor, GemmInT, GemmOutT};

/// A multiple of the height of each CPU's kernel.
pub const BLOCK_ROWS: usize = 48;
pub const BLOCK_COLUMNS: usize = 128;

/// The best kernel for this CPU.
pub fn kernel<A: GemmInT, B: GemmInT, Out: GemmOutT>() -> GemmExecutor<A, B, Out>
where
    GemmExecutor<A, B, Out>: Default,
{
    // rten asks for the size of rayon's global pool, which would start a thread for each core.
    static SMALL_POOL: Once = Once::new();
    SMALL_POOL.call_once(|| {
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build_global();
    });
    GemmExecutor::default()
}

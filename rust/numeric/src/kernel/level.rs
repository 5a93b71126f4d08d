//! Which instruction set the kernels use: the best that the processor has, unless one is forced.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(|| {
    let best = Level::new();
    let levels = [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
        ("portable", Some(Level::baseline())),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
});
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug, thiserror::Error)]
#[error("this processor has no instruction set {0:?}; it has {list}", list = available_levels().join(", "))]
pub struct LevelError(String);

/// Best first.
pub fn available_levels() -> Vec<&'static str> {
    LEVELS.iter().map(|&(name, _)| name).collect()
}

/// Applies to the whole process.
pub fn force_level(name: &str) -> Result<(), LevelError> {
    CHOSEN.store(LEVELS.iter().position(|level| level.0 == name).ok_or_else(|| LevelError(name.into()))?, Relaxed);
    Ok(())
}

pub fn level_name() -> &'static str {
    LEVELS[CHOSEN.load(Relaxed)].0
}

#[inline]
pub(super) fn level() -> Level {
    LEVELS[CHOSEN.load(Relaxed)].1
}

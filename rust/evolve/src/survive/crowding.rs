//! Deb's crowding distance.

use crate::Individual;

/// Sets the crowding of the members of one front, and reorders `front`. The extremes get infinity.
pub fn assign_crowding(pool: &mut [Individual], front: &mut [usize]) {
    for &member in front.iter() {
        pool[member].crowding = 0.0;
    }
    for objective in 0..pool[front[0]].objectives.len() {
        // Clamped and halved, so that the difference of two saturated or infinite values stays finite.
        let value = |member: &Individual| member.objectives[objective].clamp(f64::MIN, f64::MAX) / 2.0;
        front.sort_unstable_by(|&a, &b| value(&pool[a]).total_cmp(&value(&pool[b])).then(a.cmp(&b)));
        let (first, last) = (front[0], front[front.len() - 1]);
        let span = value(&pool[last]) - value(&pool[first]);
        if span > 0.0 {
            for trio in front.windows(3) {
                pool[trio[1]].crowding += (value(&pool[trio[2]]) - value(&pool[trio[0]])) / span;
            }
        }
        pool[first].crowding = f64::INFINITY;
        pool[last].crowding = f64::INFINITY;
    }
}

//! What else the JVM takes from a heap's size, and so would lose as that comes down.

use super::heap::{OVER_PEAK, YOUNG_SHARE};
use super::overhead::OVER_RESIDENT;
use super::{Adviser, most, rounded};
use crate::recommend::declared::Role;
use crate::recommend::log::run::{Peaks, Run};

/// G1 divides a heap into about this many regions, each a power of two in MiB.
const REGIONS: u64 = 2048;
const LARGEST_REGION: u64 = 32;
/// The first Java that rounds a region's size up.
const ROUNDS_REGIONS_UP: u32 = 15;
/// What Spark keeps out of its pool.
pub(super) const RESERVED: f64 = 300.0;

impl Adviser<'_> {
    /// `need`, unless the JVM of `runs` would not bear so small a heap.
    pub(super) fn within_jvm(
        &self,
        role: Role,
        runs: &[&Run],
        need: f64,
        evidence: &mut String,
    ) -> f64 {
        let floors =
            [self.for_options(role), self.for_buffers(role, runs), self.for_regions(role, runs)];
        let highest = floors.into_iter().flatten().max_by(|one, other| one.0.total_cmp(&other.0));
        highest.filter(|(floor, _)| *floor > need).map_or(need, |(floor, reason)| {
            *evidence += &format!(" {reason}");
            floor
        })
    }

    /// The share of its heap that the JVM tells Spark of, or zero where no run shows it.
    pub(super) fn usable_share(&self, role: Role, runs: &[&Run]) -> f64 {
        let (size, pool) = (&self.job.present, most(runs, |run| run.usage(role).pool));
        let usable = (pool / size.declared.pool_share() + RESERVED) / size.pod(role).heap as f64;
        if pool > 0.0 { usable } else { 0.0 }
    }

    /// Under G1 alone, Spark is told of the whole heap.
    pub(super) fn is_under_g1(&self, role: Role, runs: &[&Run]) -> bool {
        self.usable_share(role, runs) > 0.99
    }

    fn for_options(&self, role: Role) -> Option<(f64, String)> {
        let options = self.job.present.declared.java_options(role);
        let (initial, young) = (options.initial_heap, options.young_generation);
        Some(if initial >= 2 * young {
            (initial as f64, format!("Its -Xms is {initial}m, so lower that first."))
        } else {
            (2.0 * young as f64, format!("Its -Xmn is {young}m, so lower that first."))
        })
    }

    fn for_buffers(&self, role: Role, runs: &[&Run]) -> Option<(f64, String)> {
        let size = &self.job.present;
        let (options, heap) = (size.declared.java_options(role), size.pod(role).heap << 20);
        // Netty and Arrow allocate outside the JVM's count, but under the same limit.
        let uncounted = |it: Peaks| {
            let touched = if options.touches_whole_heap { heap as i64 } else { it.heap };
            [touched, it.non_heap, it.off_heap]
                .into_iter()
                .fold(it.jvm_resident, i64::saturating_sub)
        };
        // A driver outside a pod may have started other JVMs, which its resident memory includes.
        let is_alone = role == size.worker() || size.declared.has_driver_pod;
        let buffers = most(runs, |run| {
            let peaks = run.usage(role).peaks;
            peaks.direct.max(if is_alone { uncounted(peaks) } else { 0 })
        });
        let reason = format!(
            "Up to {buffers}Mi was in direct buffers, whose limit is the heap's size unless -XX:MaxDirectMemorySize is set."
        );
        (!options.has_direct_limit).then_some((buffers * OVER_RESIDENT, reason))
    }

    /// An object of half a region takes a whole one, so smaller regions can double what it takes.
    fn for_regions(&self, role: Role, runs: &[&Run]) -> Option<(f64, String)> {
        let (declared, present) = (&self.job.present.declared, self.job.present.pod(role).heap);
        if declared.java_options(role).has_region_size || !self.is_under_g1(role, runs) {
            return None;
        }
        let rounds_up = declared.java_version.is_none_or(|version| version >= ROUNDS_REGIONS_UP);
        let same_regions = least_with_same_regions(present, rounds_up);
        // The margins on Spark's own pool already allow for twice as much.
        let peak = most(runs, |run| run.usage(role).peaks.heap);
        let pool = most(runs, |run| run.usage(role).peaks.unified);
        let young = present as f64 * YOUNG_SHARE;
        let own = match self.steady_peak(role, peak) {
            _ if peak <= young => peak - pool,
            Some(steady) => steady - pool,
            None => peak - young.max(pool),
        };
        let floor = (peak * OVER_PEAK + own.max(0.0)).min(same_regions as f64);
        let reason = "In a smaller heap G1 has smaller regions, where large arrays can take twice the room, unless -XX:G1HeapRegionSize is set.";
        Some((floor, reason.to_owned()))
    }

    /// The most, up to `peak`, in a larger heap that garbage did not fill. Any of it may be in use.
    fn steady_peak(&self, role: Role, peak: f64) -> Option<f64> {
        let present = self.job.present.pod(role).heap;
        let steady = self.job.comparable().filter_map(|it| {
            let (heap, usage) = (it.size.pod(role).heap, it.run.usage(role));
            let then = most(&[&it.run], |_| usage.peaks.heap);
            let is_steady = then <= peak && then <= heap as f64 * YOUNG_SHARE;
            (heap > present && usage.is_measured && is_steady).then_some(then)
        });
        steady.reduce(f64::max)
    }
}

/// In MiB, or zero where regions are at their smallest.
fn least_with_same_regions(heap: u64, rounds_up: bool) -> u64 {
    let region = match rounds_up {
        true => heap.div_ceil(REGIONS).next_power_of_two(),
        false => 1 << (heap / REGIONS).max(1).ilog2(),
    };
    match region.min(LARGEST_REGION) {
        1 => 0,
        region if rounds_up => rounded((region / 2 * REGIONS + 1) as f64),
        region => region * REGIONS,
    }
}

//! What a job's Java options say of its memory. Their text is not kept, since it may hold secrets.

use super::declared::mebibytes_of_bytes;

#[derive(Clone, Copy, Default)]
pub struct JavaOptions {
    /// `-Xms`, in MiB.
    pub initial_heap: u64,
    /// `-Xmn`, in MiB.
    pub young_generation: u64,
    /// Otherwise the heap's size is the limit of direct buffers.
    pub has_direct_limit: bool,
    /// Otherwise G1 takes the size of its regions from the heap's.
    pub has_region_size: bool,
    pub touches_whole_heap: bool,
}

impl JavaOptions {
    pub fn of(text: &str) -> Self {
        let options = || text.split_whitespace().map(|option| option.trim_matches(['"', '\'']));
        let value = |flag: &str| options().filter_map(|it| it.strip_prefix(flag)).next_back();
        let size = |flag: &str| mebibytes_of_bytes(value(flag)?);
        Self {
            initial_heap: size("-Xms").unwrap_or(0),
            young_generation: size("-Xmn").unwrap_or(0),
            has_direct_limit: size("-XX:MaxDirectMemorySize=").is_some_and(|it| it > 0),
            has_region_size: size("-XX:G1HeapRegionSize=").is_some_and(|it| it > 0),
            touches_whole_heap: value("-XX:+AlwaysPreTouch").is_some(),
        }
    }

    /// Where both give a size, the larger is kept, as the safer bound.
    pub fn and(self, other: Self) -> Self {
        Self {
            initial_heap: self.initial_heap.max(other.initial_heap),
            young_generation: self.young_generation.max(other.young_generation),
            has_direct_limit: self.has_direct_limit || other.has_direct_limit,
            has_region_size: self.has_region_size || other.has_region_size,
            touches_whole_heap: self.touches_whole_heap || other.touches_whole_heap,
        }
    }
}

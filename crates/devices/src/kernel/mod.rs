//! What a kernel needs of a device, and how well a launch fills it.

mod architecture;
mod build_log;
mod fit;
mod launches;
mod occupancy;

use clscope_analysis::{DeviceId, EntryId, Facts, Trace};
use clscope_format::key;
use serde::Serialize;

use build_log::Usage;
pub use fit::Fit;
pub use launches::KernelUse;
pub use occupancy::{Limit, Occupancy};

/// What the driver and its compiler say of one kernel on one device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Resources {
    pub max_work_group: Option<u64>,
    /// From `reqd_work_group_size`.
    pub required_work_group: Option<Vec<u64>>,
    pub preferred_multiple: Option<u64>,
    /// For a work-group, with the `local` arguments of the kernel's first launch.
    pub local_memory_bytes: Option<u64>,
    /// For a work-item, as the rest are.
    pub private_memory_bytes: Option<u64>,
    #[serde(flatten)]
    pub usage: Usage,
}

impl Resources {
    pub fn of(trace: &Trace, entry: EntryId, device: DeviceId) -> Self {
        let (entry, device) = (&trace[entry], trace[device].object);
        let bytes = |key| trace.facts.bytes_on(entry.object, device, key);
        let int = |key| bytes(key).and_then(Facts::as_int);
        let required: Vec<_> =
            Facts::as_words(bytes(key::KERNEL_COMPILE_WORK_GROUP_SIZE).unwrap_or_default())
                .collect();
        let log =
            entry.program.and_then(|program| trace.facts.bytes_on(program, device, key::BUILD_LOG));
        let logged = Usage::find(&Facts::as_text(log.unwrap_or_default()), &entry.name);
        Self {
            max_work_group: int(key::KERNEL_WORK_GROUP_SIZE).filter(|&items| items > 0),
            required_work_group: Some(required)
                .filter(|sizes| sizes.len() == 3 && !sizes.contains(&0)),
            preferred_multiple: int(key::KERNEL_PREFERRED_MULTIPLE).filter(|&items| items > 0),
            local_memory_bytes: int(key::KERNEL_LOCAL_MEM_SIZE),
            private_memory_bytes: int(key::KERNEL_PRIVATE_MEM_SIZE),
            usage: Usage {
                registers: int(key::KERNEL_REGISTER_COUNT_INTEL).or(logged.registers),
                spilled_bytes: int(key::KERNEL_SPILL_MEM_SIZE_INTEL).or(logged.spilled_bytes),
                ..logged
            },
        }
    }
}

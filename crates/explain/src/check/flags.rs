//! What the flags of memory and of maps mean to the rules.

use clscope_analysis::{Allocation, AllocationKind};
use opencl_sys::{
    CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE,
    CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_WRITE_ONLY,
};

pub const ACCESS: u64 = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
pub const MAP_WRITES: u64 = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

#[inline]
pub fn is_fine_grained(allocation: &Allocation) -> bool {
    allocation.kind == AllocationKind::Svm && allocation.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0
}

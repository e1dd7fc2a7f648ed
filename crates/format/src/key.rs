//! The keys of facts.
//!
//! Keys below `0x1000_0000` are OpenCL's own info names. A value is an integer of 4 or 8 bytes, a
//! text (which may end in NUL), *words* (integers of 8 bytes), *objects* (words that are packed
//! handles), or *texts* (each ended by NUL).

const OWN: u32 = 0x1000_0000;

// Processes.
pub const PID: u32 = OWN + 1;
pub const PARENT_PID: u32 = OWN + 2;
pub const HOST: u32 = OWN + 3;
/// Text that differs between machines and between boots. Equal ones share `CLOCK_MONOTONIC_RAW`.
pub const BOOT_ID: u32 = OWN + 4;
/// Texts: the command line.
pub const COMMAND: u32 = OWN + 5;
pub const RANK: u32 = OWN + 6;
/// How many ranks the job has.
pub const RANKS: u32 = OWN + 7;
/// Texts: the `CLSCOPE_*` variables in force, as `NAME=value`. See `settings`.
pub const SETTINGS: u32 = OWN + 8;
/// Text: the release of clscope that wrote the process.
pub const WRITER: u32 = OWN + 9;
/// Present where the process is `clscope record` itself: the pid of the program that it started.
pub const RECORDED_PID: u32 = OWN + 10;
/// The recorded program's wait status, as `waitpid` gives it.
pub const WAIT_STATUS: u32 = OWN + 11;
/// Present where the process comes from another tool's trace: that tool's name.
pub const IMPORTED: u32 = OWN + 12;
/// Text: the model name of the host's processor.
pub const PROCESSOR: u32 = OWN + 13;
/// A signed number of nanoseconds to add to the process's wall clock.
pub const WALL_OFFSET: u32 = OWN + 14;
/// The kernel's estimate of the error of the wall clock, in nanoseconds, if it is synchronised.
pub const WALL_ERROR: u32 = OWN + 15;
/// When the kernel started the process, in its clock ticks. It survives an exec.
pub const STARTED: u32 = OWN + 16;
/// Texts: what `merge` could not read of its inputs. They are about the file, not this process.
pub const LEFT_OUT: u32 = OWN + 17;

// Any object.
/// Text: the name that the program gave it.
pub const LABEL: u32 = OWN + 0x20;
/// Text: the file of a module, or of a platform's driver.
pub const PATH: u32 = OWN + 0x21;

// Platforms have `PATH`, `LOADER` and `PLATFORM_INFO`.
/// Text: the file of the loader through which the program reached the platform.
pub const LOADER: u32 = OWN + 0x30;
/// Texts: the loader's OpenCL version, own version, name and vendor, where it tells them.
pub const LOADER_INFO: u32 = OWN + 0x31;
pub const PLATFORM_VERSION: u32 = 0x0901;
pub const PLATFORM_NAME: u32 = 0x0902;
pub const PLATFORM_VENDOR: u32 = 0x0903;
pub const PLATFORM_INFO: &[u32] =
    &[0x0900, PLATFORM_VERSION, PLATFORM_NAME, PLATFORM_VENDOR, 0x0904, 0x0905];

// Devices have `DEVICE_PLATFORM`, `DEVICE_PARENT`, and what they answer of `DEVICE_INFO`.
pub const DEVICE_TYPE: u32 = 0x1000;
pub const DEVICE_NAME: u32 = 0x102B;
pub const DEVICE_VENDOR: u32 = 0x102C;
pub const DRIVER_VERSION: u32 = 0x102D;
pub const DEVICE_VERSION: u32 = 0x102F;
pub const DEVICE_EXTENSIONS: u32 = 0x1030;
/// An object.
pub const DEVICE_PLATFORM: u32 = 0x1031;
/// An object.
pub const DEVICE_PARENT: u32 = 0x1042;
pub const DEVICE_SVM_CAPABILITIES: u32 = 0x1053;
/// The queries for a device, each with the extension that it needs.
pub const DEVICE_INFO: &[(&str, &[u32])] = &[
    (
        "",
        &[
            DEVICE_TYPE,
            DEVICE_NAME,
            DEVICE_VENDOR,
            DRIVER_VERSION,
            DEVICE_VERSION,
            DEVICE_EXTENSIONS,
        ],
    ),
    // Vendor id, compute units, largest group, clock, largest allocation, memory, local memory.
    ("", &[0x1001, 0x1002, 0x1004, 0x100C, 0x1010, 0x101F, 0x1022, 0x1023]),
    // Timer resolution, unified memory, OpenCL C version, all of its versions, SVM.
    ("", &[0x1025, 0x1035, 0x103D, 0x1066, DEVICE_SVM_CAPABILITIES]),
    ("cl_khr_device_uuid", &[0x106A, 0x106B]),
    ("cl_khr_pci_bus_info", &[0x410F]),
    // Compute capability, registers, warp size, integrated memory, PCI bus, slot and domain.
    (
        "cl_nv_device_attribute_query",
        &[0x4000, 0x4001, 0x4002, 0x4003, 0x4006, 0x4008, 0x4009, 0x400A],
    ),
    // Topology, board, SIMDs per unit, SIMD and wavefront widths, local memory per unit, GFX IP.
    (
        "cl_amd_device_attribute_query",
        &[0x4037, 0x4038, 0x4040, 0x4041, 0x4043, 0x4047, 0x404A, 0x404B],
    ),
];

// Contexts.
/// Objects.
pub const CONTEXT_DEVICES: u32 = 0x1081;

// Queues.
/// An object. Queues and programs have it.
pub const CONTEXT: u32 = OWN + 0x40;
/// An object. Queues and telemetry series have it; a series names a device of its own process.
pub const DEVICE: u32 = OWN + 0x41;
/// The flags as the program sees them.
pub const QUEUE_PROPERTIES: u32 = 0x1093;
/// Present where the queue has no profiling, so that its commands have no times.
pub const UNTIMED: u32 = OWN + 0x42;

// Buffers, images and pipes.
/// Words: context (an object), flags, bytes, host pointer, parent (an object), offset in the
/// parent, bytes of one pixel, and whether the host pointer is SVM.
pub const MEMORY: u32 = OWN + 0x50;

// Programs. Build facts are per device, and a later build replaces them.
pub const SOURCE: u32 = 0x1164;
pub const IL: u32 = 0x1169;
pub const BUILD_STATUS: u32 = 0x1181;
pub const BUILD_OPTIONS: u32 = 0x1182;
pub const BUILD_LOG: u32 = 0x1183;
/// A hash of the source, IL or first binary. It is there under `--private` too.
pub const CONTENT_HASH: u32 = OWN + 0x60;

// Kernels.
/// An object.
pub const ENTRY: u32 = OWN + 0x70;

// Entries.
/// Text: the name of an entry or of a telemetry series.
pub const NAME: u32 = OWN + 0x71;
/// An object.
pub const PROGRAM: u32 = OWN + 0x72;
/// Texts, one for each argument, where the driver tells.
pub const ARG_NAMES: u32 = OWN + 0x73;
/// Words, three for each argument: its address, access and type qualifiers.
pub const ARG_QUALIFIERS: u32 = OWN + 0x74;
/// The queries for an entry, which are made for each device at the first launch there.
pub const ENTRY_INFO: &[u32] = &[
    KERNEL_WORK_GROUP_SIZE,
    KERNEL_COMPILE_WORK_GROUP_SIZE,
    KERNEL_LOCAL_MEM_SIZE,
    KERNEL_PREFERRED_MULTIPLE,
    KERNEL_PRIVATE_MEM_SIZE,
    KERNEL_SPILL_MEM_SIZE_INTEL,
    KERNEL_REGISTER_COUNT_INTEL,
];
pub const KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;
/// Words: the three sides of `reqd_work_group_size`, or zeros.
pub const KERNEL_COMPILE_WORK_GROUP_SIZE: u32 = 0x11B1;
pub const KERNEL_LOCAL_MEM_SIZE: u32 = 0x11B2;
pub const KERNEL_PREFERRED_MULTIPLE: u32 = 0x11B3;
pub const KERNEL_PRIVATE_MEM_SIZE: u32 = 0x11B4;
pub const KERNEL_SPILL_MEM_SIZE_INTEL: u32 = 0x4109;
pub const KERNEL_REGISTER_COUNT_INTEL: u32 = 0x425B;

// Command buffers.
/// Objects: the entry of each launch that it holds. Each launch continues the fact.
pub const ENTRIES: u32 = OWN + 0x80;

// Stacks and modules.
/// Words: return addresses, innermost first.
pub const ADDRESSES: u32 = OWN + 0x90;
/// Words: a module's load bias, and the start and end of its addresses. It also has `PATH`.
pub const EXTENT: u32 = OWN + 0x91;

// Telemetry series have `NAME`, `DEVICE` and this text.
pub const UNIT: u32 = OWN + 0xA0;

// Device 1 of `record`'s own process is the host's processor.
/// Words: the clock ticks of its cores during the run, and those that other programs took.
pub const RIVALS: u32 = OWN + 0xA1;

//! The constants of OpenCL that the interposer acts on.

pub const INVALID_VALUE: i32 = -30;
pub const INVALID_EVENT: i32 = -58;
pub const PLATFORM_NOT_FOUND: i32 = -1001;
pub const PROFILING_INFO_NOT_AVAILABLE: i32 = -7;

pub const DEVICE_TYPE_CPU: u64 = 2;
pub const DEVICE_EXTENSIONS_WITH_VERSION: u32 = 0x1060;
pub const CONTEXT_REFERENCE_COUNT: u32 = 0x1080;

pub const QUEUE_CONTEXT: u32 = 0x1090;
pub const QUEUE_DEVICE: u32 = 0x1091;
pub const QUEUE_REFERENCE_COUNT: u32 = 0x1092;
pub const QUEUE_PROPERTIES: u32 = 0x1093;
pub const QUEUE_PROPERTIES_ARRAY: u32 = 0x1098;
pub const QUEUE_OUT_OF_ORDER: u64 = 1;
pub const QUEUE_PROFILING: u64 = 2;
pub const QUEUE_ON_DEVICE: u64 = 4;

pub const MEM_TYPE: u32 = 0x1100;
pub const MEM_FLAGS: u32 = 0x1101;
pub const MEM_SIZE: u32 = 0x1102;
pub const MEM_HOST_PTR: u32 = 0x1103;
pub const MEM_CONTEXT: u32 = 0x1106;
pub const MEM_PARENT: u32 = 0x1107;
pub const MEM_OFFSET: u32 = 0x1108;
pub const MEM_USES_SVM_POINTER: u32 = 0x1109;
pub const IMAGE_ELEMENT_SIZE: u32 = 0x1111;
pub const MEM_OBJECT_BUFFER: u64 = 0x10F0;
pub const MEM_OBJECT_PIPE: u64 = 0x10F7;
pub const MEM_SVM_FINE_GRAIN_BUFFER: u64 = 1 << 10;

pub const PROGRAM_CONTEXT: u32 = 0x1161;
pub const PROGRAM_DEVICES: u32 = 0x1163;

pub const KERNEL_FUNCTION_NAME: u32 = 0x1190;
pub const KERNEL_NUM_ARGS: u32 = 0x1191;
pub const KERNEL_PROGRAM: u32 = 0x1194;
/// Address, access and type qualifiers.
pub const KERNEL_ARG_QUALIFIERS: [u32; 3] = [0x1196, 0x1197, 0x1199];
pub const KERNEL_ARG_NAME: u32 = 0x119A;

pub const EVENT_REFERENCE_COUNT: u32 = 0x11D2;
pub const EVENT_STATUS: u32 = 0x11D3;
pub const COMPLETE: i32 = 0;
/// QUEUED, SUBMIT, START and END.
pub const PROFILING_STAMPS: [u32; 4] = [0x1280, 0x1281, 0x1282, 0x1283];

pub const LAYER_API_VERSION: u32 = 0x4240;
pub const LAYER_NAME: u32 = 0x4241;

//! Where each function has the parameters that matter to the interposer, worked out from the
//! table at compile time.

use clscope_format::api::{COUNT, FUNCTIONS, Kind, Param};
use clscope_format::{FunctionId, ObjectKind};

#[derive(Clone, Copy)]
pub struct Layout {
    pub error: Option<usize>,
    pub event: Option<usize>,
    pub waits: Option<usize>,
    pub blocking: Option<usize>,
    pub callback: Option<usize>,
    pub handles_out: Option<usize>,
    pub length: Option<usize>,
    pub region: Option<usize>,
    pub image: Option<usize>,
    pub kernel: Option<usize>,
    pub memory_list: Option<usize>,
    pub command_buffer: Option<usize>,
}

macro_rules! find {
    ($params:ident, $kind:pat) => {{
        let mut index = 0;
        while index < $params.len() && !matches!($params[index].kind, $kind) {
            index += 1;
        }
        if index < $params.len() { Some(index) } else { None }
    }};
}

static LAYOUTS: [Layout; COUNT] = {
    let mut layouts = [Layout::new(&[]); COUNT];
    let mut index = 0;
    while index < COUNT {
        layouts[index] = Layout::new(FUNCTIONS[index].params);
        index += 1;
    }
    layouts
};

impl Layout {
    pub fn of(function: FunctionId) -> &'static Self {
        &LAYOUTS[function.index()]
    }

    const fn new(params: &[Param]) -> Self {
        Self {
            error: find!(params, Kind::ErrorOut),
            event: find!(params, Kind::EventOut),
            waits: find!(params, Kind::WaitList),
            blocking: find!(params, Kind::Blocking),
            callback: find!(params, Kind::Callback(_)),
            handles_out: find!(params, Kind::HandlesOut(_)),
            length: find!(params, Kind::Length),
            region: find!(params, Kind::Region),
            image: find!(params, Kind::Handle(ObjectKind::Image)),
            kernel: find!(params, Kind::Handle(ObjectKind::Kernel)),
            memory_list: find!(params, Kind::Handles(ObjectKind::Buffer)),
            command_buffer: find!(params, Kind::Handle(ObjectKind::CommandBuffer)),
        }
    }
}

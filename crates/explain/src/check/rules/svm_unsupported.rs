//! SVM asked of a device whose version or capabilities lack it.

use clscope_analysis::{Allocation, AllocationKind, CommandKind, DeviceId};
use clscope_devices::Version;
use clscope_format::Handle;
use opencl_sys::{
    CL_DEVICE_SVM_ATOMICS, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_ATOMICS,
    CL_MEM_SVM_FINE_GRAIN_BUFFER,
};

use super::*;

pub const RULE: Rule = Rule {
    name: "svm-unsupported",
    severity: Severity::Error,
    finds: "SVM asked of a device whose version or capabilities lack it",
    needs: Needs::Nothing,
    start: |_| Box::<SvmUnsupported>::default(),
};

#[derive(Default)]
struct SvmUnsupported(Tally<(FunctionId, &'static str), DeviceId>);

/// What a device lacks for SVM with these flags.
fn lack(cx: &Context, device: DeviceId, svm_flags: u64) -> Option<&'static str> {
    let able = cx.device(device).svm?.0;
    match () {
        () if able == 0 => Some("SVM"),
        () if svm_flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0
            && able & CL_DEVICE_SVM_FINE_GRAIN_BUFFER == 0 =>
        {
            Some("fine-grained SVM")
        }
        () if svm_flags & CL_MEM_SVM_ATOMICS != 0 && able & CL_DEVICE_SVM_ATOMICS == 0 => {
            Some("SVM atomics")
        }
        () => None,
    }
}

fn is_svm(allocation: &&Allocation) -> bool {
    allocation.kind == AllocationKind::Svm
}

impl Watcher for SvmUnsupported {
    fn wants(&self, cx: &Context, function: FunctionId) -> bool {
        let may_lack = || {
            let all = cx
                .trace
                .allocations
                .iter()
                .filter(is_svm)
                .map(|svm| svm.flags)
                .reduce(|a, b| a | b);
            all.is_some_and(|all| {
                cx.trace.devices.iter().any(|device| lack(cx, device.id, all).is_some())
            })
        };
        match function.info().role {
            Role::SvmAlloc => true,
            Role::Enqueue(CommandKind::Kernel) => may_lack(),
            _ => function.name().starts_with("clEnqueueSVM"),
        }
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let Some(first) = objects(call).next() else { return };
        let mut svm = None;
        let found = if let Some(queue) = cx.trace.find_queue(first) {
            let bound = call.bindings().filter_map(|binding| match binding.memory {
                Handle::Address(address) => Some(address),
                _ => None,
            });
            let addresses = ["ptr", "src_ptr", "dst_ptr"]
                .into_iter()
                .filter_map(|name| call.int(name))
                .chain(bound);
            let used = addresses.filter_map(|at| {
                Some(cx.trace.shared_memory_at(call.process, at, call.span.start)?.0)
            });
            let mut used = used
                .filter(is_svm)
                .filter_map(|it| Some((it.object, lack(cx, queue.device, it.flags)?)));
            let lacking = used.next().inspect(|found| svm = Some(found.0)).map(|found| found.1);
            let is_launch = call.role() == Role::Enqueue(CommandKind::Kernel);
            lacking
                .or_else(|| lack(cx, queue.device, 0).filter(|_| !is_launch))
                .map(|what| (queue.device, what))
        } else {
            // One able device is enough to allocate.
            let svm_flags = call.int("flags").unwrap_or(0);
            let lacks =
                cx.devices_of(first).map(|device| Some((device, lack(cx, device, svm_flags)?)));
            lacks.collect::<Option<Vec<_>>>().and_then(|all| all.first().copied())
        };
        if let Some((device, what)) = found
            && let Some(group) =
                self.0.add(cx, (call.function, what), place_of(call), call.stack, device)
        {
            group.object(|| svm.or(Some(first)));
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.0.findings(|(function, what), group| {
            let why = match cx.device(group.first).api_version().filter(|version| *version < Version(2, 0)) {
                Some(version) => format!("is an OpenCL {version} device"),
                None => "does not offer it".into(),
            };
            let (device, objects) = (cx.device_title(group.first), group.objects(cx));
            let message = format!("{} on {objects} needs {what}, but {device} {why}.", function.name());
            let fix = "Ask each device for CL_DEVICE_SVM_CAPABILITIES, and use buffers where it lacks what is needed. The platform's version does not tell.";
            Some(group.finding(cx, message, fix))
        })
    }
}

//! A call that is deprecated at the platform's version.

use clscope_devices::Version;
use clscope_format::key;

use super::*;

pub const RULE: Rule = Rule {
    name: "deprecated-call",
    severity: Severity::Advice,
    finds: "A call that is deprecated at the platform's version",
    needs: Needs::Nothing,
    start: |_| Box::<DeprecatedCall>::default(),
};

#[derive(Default)]
struct DeprecatedCall {
    /// The object that was last asked about, and the version of its platform.
    latest: Option<(Object, Option<Version>)>,
    tally: Tally<FunctionId, Version>,
}

fn deprecated_at(function: FunctionId) -> Option<Version> {
    function
        .info()
        .deprecated
        .map(|version| Version(u32::from(version / 10), u32::from(version % 10)))
}

fn version_of(cx: &Context, platform: Object) -> Option<Version> {
    Version::find(&cx.trace.facts.text(platform, key::PLATFORM_VERSION)?)
}

impl Watcher for DeprecatedCall {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        function.info().deprecated.is_some()
    }

    fn call(&mut self, cx: &Context, call: &Decoded, _: &Tracker) {
        let version = match objects(call).next() {
            Some(object) => {
                let known = self.latest.filter(|latest| latest.0 == object);
                let found = known.unwrap_or_else(|| {
                    (object, cx.platform_of(object).and_then(|it| version_of(cx, it)))
                });
                self.latest.insert(found).1
            }
            // The call serves all platforms, and the oldest may need it.
            None => (cx.trace.platforms.iter().filter(|platform| platform.process == call.process))
                .filter_map(|platform| version_of(cx, platform.object))
                .min(),
        };
        if let Some(version) =
            version.filter(|version| Some(*version) >= deprecated_at(call.function))
        {
            self.tally.add(cx, call.function, place_of(call), call.stack, version);
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        self.tally.findings(|function, group| {
            let (name, since) = (function.name(), deprecated_at(function)?);
            let message = format!(
                "{name} is deprecated since OpenCL {since}, and the platform has {}.",
                group.first
            );
            Some(group.finding(
                cx,
                message,
                format!("Use {}, unless older platforms must work too.", successor(name)),
            ))
        })
    }
}

fn successor(name: &str) -> &'static str {
    match name {
        "clCreateCommandQueue" | "clSetCommandQueueProperty" => {
            "clCreateCommandQueueWithProperties"
        }
        "clCreateImage2D" | "clCreateImage3D" => "clCreateImage",
        "clCreateFromGLTexture2D" | "clCreateFromGLTexture3D" => "clCreateFromGLTexture",
        "clCreateSampler" => "clCreateSamplerWithProperties",
        "clUnloadCompiler" => "clUnloadPlatformCompiler",
        "clEnqueueTask" => "clEnqueueNDRangeKernel with one work-item",
        "clEnqueueMarker" => "clEnqueueMarkerWithWaitList",
        "clEnqueueBarrier" | "clEnqueueWaitForEvents" => "clEnqueueBarrierWithWaitList",
        "clGetExtensionFunctionAddress" => "clGetExtensionFunctionAddressForPlatform",
        _ => "what the specification puts in its place",
    }
}

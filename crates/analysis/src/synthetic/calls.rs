//! A script's calls.

use clscope_format::api::Shape;
use clscope_format::{Absent, Call, Encoder, Enqueued, FunctionId, Object};

use super::{Script, ticks};

/// The value of a parameter. Those that are not given are 0 or null. Three more names are known:
/// `return`, `error` (an `Int`), and `bindings` (`Objects`, as the arguments from 0).
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    Int(u64),
    Object(Object),
    Ints(&'a [u64]),
    Objects(&'a [Object]),
    Bytes(&'a [u8]),
}

impl Script {
    /// A call that starts now and takes `ns`.
    pub fn call(&mut self, function: FunctionId, ns: u64, args: &[(&str, Arg<'_>)]) {
        self.call_with(function, ns, None, &[args]);
    }

    pub(super) fn call_with(
        &mut self,
        function: FunctionId,
        ns: u64,
        command: Option<Enqueued>,
        args: &[&[(&str, Arg<'_>)]],
    ) {
        let arg = |name| args.iter().copied().flatten().find(|arg| arg.0 == name).map(|arg| arg.1);
        let error = match arg("error") {
            Some(Arg::Int(code)) => Some(code as i32),
            _ => None,
        };
        let (start, end) = (ticks(self.now), ticks(self.now + ns));
        let call = Call { function, start, end, depth: 0, error, stack: None, command, body: &[] };
        self.now += ns;
        self.stream().write(|encoder, deltas| {
            encoder.call(&call, deltas);
            for param in function.info().params {
                encode(encoder, param.kind.shape(), arg(param.name));
            }
            encode(encoder, function.info().returns.shape(), arg("return"));
            if let Some(Arg::Objects(objects)) = arg("bindings") {
                encoder.list(2 * objects.len(), false);
                for (index, object) in (0..).zip(objects) {
                    encoder.int(index);
                    encoder.int(object.pack());
                }
            }
        });
    }
}

fn encode(encoder: &mut Encoder<'_>, shape: Shape, arg: Option<Arg<'_>>) {
    match (shape, arg) {
        (Shape::Nothing, _) => {}
        (_, None) => encoder.absent(Absent::Null),
        (Shape::Signed, Some(Arg::Int(value))) => encoder.signed(value as i64),
        (_, Some(Arg::Int(value))) => encoder.int(value),
        (Shape::Bytes, Some(Arg::Object(object))) => encoder.object_arg(object.pack()),
        (_, Some(Arg::Object(object))) => encoder.int(object.pack()),
        (_, Some(Arg::Bytes(bytes))) => encoder.text(bytes),
        (_, Some(Arg::Ints(values))) => {
            encoder.list(values.len(), false);
            values.iter().for_each(|value| encoder.int(*value));
        }
        (_, Some(Arg::Objects(objects))) => {
            encoder.list(objects.len(), false);
            objects.iter().for_each(|object| encoder.int(object.pack()));
        }
    }
}

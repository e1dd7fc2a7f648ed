//! The table of functions, against the Khronos headers and against its own rules.

use std::collections::{HashMap, HashSet};
use std::process::Command;

use clscope_format::FunctionId;
use clscope_format::api::{DISPATCH_SLOTS, Kind, MAX_PARAMS, Returns, Role};

/// The installed headers, after the preprocessor.
fn headers() -> String {
    let output = Command::new("cc")
        .args([
            "-E",
            "-P",
            "-xc",
            "-DCL_TARGET_OPENCL_VERSION=300",
            "-include",
            "CL/cl_icd.h",
            "/dev/null",
        ])
        .output()
        .expect("a C compiler is installed");
    assert!(output.status.success(), "the OpenCL headers are missing: run scripts/test");
    String::from_utf8(output.stdout).unwrap()
}

fn last_word(text: &str) -> &str {
    text.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

#[test]
fn every_slot_of_the_dispatch_table_has_its_entry() {
    assert_eq!(
        size_of::<opencl_sys::cl_icd::cl_icd_dispatch>(),
        DISPATCH_SLOTS * size_of::<usize>()
    );
    let headers = headers();
    let body = headers
        .split("struct _cl_icd_dispatch {")
        .nth(1)
        .unwrap()
        .split("} cl_icd_dispatch;")
        .next()
        .unwrap();
    let slots: Vec<_> = body
        .split(';')
        .map(last_word)
        .filter(|name| name.starts_with("cl") && !name.contains("icd2"))
        .collect();
    let entries: Vec<_> = FunctionId::all().take(slots.len()).map(FunctionId::name).collect();
    assert!(slots.len() >= 149, "{slots:?}");
    assert_eq!(entries, slots);
}

/// A missing parameter would reach the driver as zero, and a 32-bit one read as 64 bits is garbage.
#[test]
fn parameters_agree_with_the_prototypes() {
    let headers = headers();
    let mut prototypes = HashMap::new();
    for declaration in headers.split(';').map(str::trim).filter(|text| text.starts_with("extern")) {
        let declaration = declaration.replace("__attribute__((deprecated))", "");
        let Some((head, list)) = declaration.split_once('(') else { continue };
        let (mut depth, mut params) = (0, vec![String::new()]);
        for character in list.chars() {
            depth += i32::from(character == '(') - i32::from(character == ')');
            match (character, depth) {
                (_, -1) => break,
                (',', 0) => params.push(String::new()),
                _ => params.last_mut().unwrap().push(character),
            }
        }
        params.retain(|param| param.trim() != "void");
        prototypes.insert(last_word(head).to_owned(), params);
    }
    let mut compared = 0;
    for function in
        FunctionId::all().filter(|function| !matches!(function.info().role, Role::Append(_)))
    {
        let Some(declared) = prototypes.get(function.name()) else { continue };
        assert_eq!(function.info().params.len(), declared.len(), "{}", function.name());
        for (param, declared) in function.info().params.iter().zip(declared) {
            let is_pointer = declared.contains(['*', '[']);
            let c_type = declared.split_whitespace().next().unwrap();
            let wide = is_pointer || c_type == "size_t" || c_type.ends_with("_flags");
            let narrow = !is_pointer
                && (["cl_uint", "cl_int", "cl_bool"].contains(&c_type)
                    || c_type.ends_with("_info"));
            let read_narrow = matches!(
                param.kind,
                Kind::Uint | Kind::Int | Kind::Bool | Kind::Blocking | Kind::Enum
            );
            assert!(if read_narrow { !wide } else { !narrow }, "{}: {declared}", function.name());
        }
        compared += 1;
    }
    assert!(compared > 140, "only {compared} prototypes were found");
}

#[test]
fn entries_keep_the_rules_that_the_interposer_relies_on() {
    let mut names = HashSet::new();
    for function in FunctionId::all() {
        let (info, name) = (function.info(), function.name());
        assert!(names.insert(name) && info.params.len() <= MAX_PARAMS, "{name}");
        let kind = |index: usize| info.params.get(index).map(|param| param.kind);
        for (index, param) in info.params.iter().enumerate() {
            let sound = match param.kind {
                Kind::Handles(_) | Kind::WaitList | Kind::Pointers | Kind::Uints => {
                    kind(index - 1) == Some(Kind::Uint)
                }
                Kind::HandlesOut(_) => {
                    (kind(index - 1), kind(index + 1)) == (Some(Kind::Uint), Some(Kind::UintOut))
                }
                Kind::Sizes(back) => kind(index - back) == Some(Kind::Uint),
                Kind::ArgValue => kind(index - 1) == Some(Kind::Size),
                Kind::Callback(_) => info.params[index + 1].name == "user_data",
                Kind::ErrorOut => info.returns != Returns::Status,
                _ => true,
            };
            assert!(sound, "{name}: {}", param.name);
        }
        assert_eq!(name.starts_with("clEnqueue"), matches!(info.role, Role::Enqueue(_)), "{name}");
    }
}

/// A function's place is its number in every trace, so entries are only ever added at the end.
#[test]
fn released_entries_keep_their_places_and_shapes() {
    let line = |function: FunctionId| {
        let shapes = function.info().params.iter().map(|param| param.kind.shape());
        let letters: String = shapes
            .chain([function.info().returns.shape()])
            .map(|shape| b"-ushUHb"[shape as usize] as char)
            .collect();
        let command = match function.info().role {
            Role::Enqueue(kind) => kind.name(),
            _ => "-",
        };
        let names: String =
            function.info().params.iter().flat_map(|param| [" ", param.name]).collect();
        format!("{} {} {letters} {command}{names}", function.index(), function.name())
    };
    let frozen = include_str!("../../../docs/format-functions.txt");
    let mut frozen = frozen.lines().filter(|line| !line.starts_with('#'));
    for line in FunctionId::all().map(line) {
        assert_eq!(frozen.next(), Some(&*line), "add new entries to docs/format-functions.txt");
    }
    assert_eq!(frozen.next(), None, "an entry has been removed");
}

//! The keys of facts, against the specification.

#[test]
fn the_specification_lists_every_key_of_our_own() {
    let declared = include_str!("../src/key.rs").lines().filter_map(|line| {
        let (name, offset) = line.strip_prefix("pub const ")?.split_once(": u32 = OWN + ")?;
        let offset = offset.trim_end_matches(';');
        let offset =
            offset.strip_prefix("0x").map_or(offset.parse(), |it| u8::from_str_radix(it, 16));
        Some(format!("| `{:02X}` | `{name}` |", offset.unwrap()))
    });
    let rows: Vec<_> = declared.collect();
    assert!(!rows.is_empty());
    for row in rows {
        assert!(
            include_str!("../../../docs/format.md").contains(&row),
            "add {row} to docs/format.md"
        );
    }
}

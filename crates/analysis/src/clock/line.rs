//! A monotone, piecewise linear map from one clock to another.

use crate::HostTime;

const SLOPE_BITS: u32 = 44;
/// Together they keep a stretch's rise below half of the axis.
const MAX_STRETCH: u64 = 1 << 51;
const MAX_QUICK_SLOPE: i64 = 1 << (SLOPE_BITS + 8);
/// A stretch scales both factors, so that their product's upper word is the rise.
const SLOPE_SHIFT: u32 = 10;
const RUN_SHIFT: u32 = u64::BITS - SLOPE_BITS - SLOPE_SHIFT;

#[derive(Clone, Copy, Debug)]
struct Piece {
    /// It holds from `from` to `until`, and passes through `at` and `value`.
    from: i64,
    until: i64,
    at: i64,
    value: i64,
    slope: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// Readings are taken relative to this one.
    base: i64,
    pieces: Vec<Piece>,
}

impl Line {
    /// Adds `offset - base`.
    pub fn constant(base: i64, offset: i64) -> Self {
        Self::through(base, &[(0, offset)])
    }

    /// Adds an offset that runs through the knots, and is level beyond them.
    pub fn through(base: i64, knots: &[(i64, i64)]) -> Self {
        let points = knots.iter().map(|&(at, offset)| (at, at.saturating_add(offset)));
        Self::new(base, points.collect(), 1 << SLOPE_BITS)
    }

    /// Runs through the points, and beyond them at their overall rate.
    pub fn joining(base: i64, points: Vec<(i64, i64)>) -> Self {
        let (first, last) = (points[0], points[points.len() - 1]);
        Self::new(base, points, if first.0 < last.0 { slope(first, last) } else { 1 << SLOPE_BITS })
    }

    /// The points are in order, at different places. One that would make it fall is raised.
    fn new(base: i64, mut points: Vec<(i64, i64)>, outer_slope: i64) -> Self {
        for index in 1..points.len() {
            points[index].1 = points[index].1.max(points[index - 1].1);
        }
        let piece = |from, until, (at, value), slope| Piece { from, until, at, value, slope };
        let (first, last) = (points[0], points[points.len() - 1]);
        let mut pieces = vec![piece(i64::MIN, first.0, first, outer_slope)];
        let pairs = points.windows(2);
        pieces.extend(pairs.map(|it| piece(it[0].0, it[1].0, it[0], slope(it[0], it[1]))));
        pieces.push(piece(last.0, i64::MAX, last, outer_slope));
        Self { base, pieces }
    }

    pub fn map(&self, reading: i64) -> i64 {
        let reading = reading.wrapping_sub(self.base);
        let piece = self.piece(reading);
        let rise = i128::from(reading.wrapping_sub(piece.at)) * i128::from(piece.slope);
        piece.value.wrapping_add((rise >> SLOPE_BITS) as i64)
    }

    /// The quick way to what `map` gives plus `shift`, for readings near this one.
    pub fn stretch(&self, reading: i64, shift: i64) -> Stretch {
        let relative = reading.wrapping_sub(self.base);
        let mut piece = *self.piece(relative);
        // Before the first point, only a slope of 1 gives the same values from another anchor.
        if relative < piece.at && piece.slope == 1 << SLOPE_BITS {
            (piece.at, piece.value) = (relative, self.map(reading));
        }
        let value = piece.value.wrapping_add(shift);
        let length = piece.until.abs_diff(piece.at).min(MAX_STRETCH);
        let is_safe = piece.at <= relative
            && piece.slope <= MAX_QUICK_SLOPE
            && (0..HostTime::MAX.0 / 2).contains(&value);
        let from = piece.at.wrapping_add(self.base);
        Stretch {
            from,
            length: if is_safe { length } else { 0 },
            value,
            slope: (piece.slope as u64) << SLOPE_SHIFT,
        }
    }

    fn piece(&self, relative: i64) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.from <= relative) - 1]
    }
}

/// A straight part of a line, whose values all lie on the axis. The default is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stretch {
    from: i64,
    length: u64,
    value: i64,
    slope: u64,
}

impl Stretch {
    #[inline(always)]
    pub fn map(&self, reading: i64) -> Option<i64> {
        let run = reading.wrapping_sub(self.from) as u64;
        let rise = || (u128::from(run << RUN_SHIFT) * u128::from(self.slope)) >> u64::BITS;
        (run < self.length).then(|| self.value + rise() as i64)
    }
}

/// Rounded up, since `map` rounds down: a line never falls below a whole number that it was above.
fn slope(from: (i64, i64), to: (i64, i64)) -> i64 {
    let rise = u128::from(to.1.max(from.1).abs_diff(from.1)) << SLOPE_BITS;
    i64::try_from(rise.div_ceil(to.0.abs_diff(from.0).into())).unwrap_or(i64::MAX)
}

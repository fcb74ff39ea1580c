//! Columns in Arrow's memory layout.

use std::ops::Range;

use pulp::bytemuck::{pod_read_unaligned, try_cast_slice, Pod};

use crate::data::Values;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Encoding {
    /// Every value is missing, and none is stored.
    Null,
    Boolean,
    Signed {
        bytes: usize,
    },
    Unsigned {
        bytes: usize,
    },
    Float {
        bytes: usize,
    },
    /// A signed integer, to be divided by ten to the power `scale`.
    Decimal {
        bytes: usize,
        scale: i32,
    },
}

impl Encoding {
    /// From a format string of Arrow's C data interface. `None` if that is not a kind of number.
    pub fn from_format(format: &str) -> Option<Self> {
        if let Some(parameters) = format.strip_prefix("d:") {
            let mut parameters = parameters.split(',').skip(1);
            let scale = parameters.next()?.parse().ok()?;
            let bits: usize = parameters.next().unwrap_or("128").parse().ok()?;
            return matches!(bits, 32 | 64 | 128 | 256)
                .then_some(Self::Decimal { bytes: bits / 8, scale });
        }
        let among = |codes: &[&str]| codes.iter().position(|&code| code == format);
        (among(&["n", "b"]).map(|index| [Self::Null, Self::Boolean][index]))
            .or(among(&["c", "s", "i", "l"]).map(|index| Self::Signed { bytes: 1 << index }))
            .or(among(&["C", "S", "I", "L"]).map(|index| Self::Unsigned { bytes: 1 << index }))
            .or(among(&["e", "f", "g"]).map(|index| Self::Float { bytes: 2 << index }))
    }

    /// What those codes become that single precision can hold, but only rounded.
    pub fn rounded(self, codes: &[f64]) -> Vec<f64> {
        let nearest = |&code: &f64| {
            let single = code as f32;
            (single.is_normal() && f64::from(single) != code).then_some(f64::from(single))
        };
        match self {
            Self::Float { bytes: 4 } => codes.iter().filter_map(nearest).collect(),
            _ => Vec::new(),
        }
    }

    /// The bytes that hold `count` values.
    pub fn size(self, count: usize) -> usize {
        match self {
            Self::Null => 0,
            Self::Boolean => count.div_ceil(8),
            Self::Signed { bytes }
            | Self::Unsigned { bytes }
            | Self::Float { bytes }
            | Self::Decimal { bytes, .. } => count * bytes,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    pub encoding: Encoding,
    pub data: &'a [u8],
    /// One bit for each value, set where it is present. `None` if all are.
    pub validity: Option<&'a [u8]>,
    /// The position of the first row in both buffers.
    pub offset: usize,
}

impl<'a> Encoded<'a> {
    fn bytes(self, rows: &Range<usize>) -> &'a [u8] {
        let position = |row: usize| self.encoding.size(self.offset + row);
        &self.data[position(rows.start)..position(rows.end)]
    }

    /// These rows where they lie, if the engine can read them so.
    pub fn in_place(self, rows: Range<usize>) -> Option<Values<'a>> {
        /// The engine reads the smallest integer as missing, but here it is a number.
        fn integers<T: Pod + PartialEq>(bytes: &[u8], smallest: T) -> Option<&[T]> {
            try_cast_slice(bytes).ok().filter(|values| !values.contains(&smallest))
        }
        let bytes = self.validity.is_none().then(|| self.bytes(&rows))?;
        match self.encoding {
            Encoding::Float { bytes: 8 } => try_cast_slice(bytes).ok().map(Values::F64),
            Encoding::Float { bytes: 4 } => try_cast_slice(bytes).ok().map(Values::F32),
            Encoding::Signed { bytes: 4 } => integers(bytes, i32::MIN).map(Values::I32),
            Encoding::Signed { bytes: 8 } => integers(bytes, i64::MIN).map(Values::I64),
            _ => None,
        }
    }

    /// Appends these rows as doubles, with NaN where they are missing.
    pub fn decode(self, rows: Range<usize>, target: &mut Vec<f64>) {
        fn widen<T: Pod>(bytes: &[u8], target: &mut Vec<f64>, convert: impl Fn(T) -> f64) {
            target.extend(bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned).map(convert));
        }
        let (start, data) = (target.len(), self.bytes(&rows));
        let positions = self.offset + rows.start..self.offset + rows.end;
        match self.encoding {
            Encoding::Null => target.resize(start + rows.len(), f64::NAN),
            Encoding::Boolean => {
                target.extend(positions.clone().map(|at| f64::from(bit(self.data, at))));
            }
            Encoding::Float { bytes: 2 } => widen(data, target, from_half),
            Encoding::Float { bytes: 4 } => widen::<f32>(data, target, f64::from),
            Encoding::Float { .. } => widen::<f64>(data, target, f64::from),
            Encoding::Unsigned { bytes: 1 } => widen::<u8>(data, target, f64::from),
            Encoding::Unsigned { bytes: 2 } => widen::<u16>(data, target, f64::from),
            Encoding::Unsigned { bytes: 4 } => widen::<u32>(data, target, f64::from),
            Encoding::Unsigned { .. } => widen(data, target, |value: u64| value as f64),
            Encoding::Signed { bytes } | Encoding::Decimal { bytes, .. } => match bytes {
                1 => widen::<i8>(data, target, f64::from),
                2 => widen::<i16>(data, target, f64::from),
                4 => widen::<i32>(data, target, f64::from),
                8 => widen(data, target, |value: i64| value as f64),
                16 => widen(data, target, from_i128),
                _ => widen(data, target, from_i256),
            },
        }
        if let Encoding::Decimal { scale, .. } = self.encoding {
            // Powers of ten up to 1e22 are exact, so this gives the double nearest a short decimal.
            let power = 10_f64.powi(scale.saturating_abs());
            for value in &mut target[start..] {
                *value = if scale < 0 { *value * power } else { *value / power };
            }
        }
        if let Some(validity) = self.validity {
            for (value, at) in target[start..].iter_mut().zip(positions) {
                *value = if bit(validity, at) { *value } else { f64::NAN };
            }
        }
    }
}

fn bit(bits: &[u8], position: usize) -> bool {
    (bits[position / 8] >> (position % 8)) & 1 == 1
}

fn from_half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from((bits >> 10) & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => fraction * 2_f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    size.copysign(f64::from(bits as i16))
}

/// Converting 64 bits is one instruction, and converting 128 is a call.
fn from_i128(value: i128) -> f64 {
    i64::try_from(value).map_or_else(|_| value as f64, |short| short as f64)
}

fn from_i256(halves: [i128; 2]) -> f64 {
    let [low, high] = if cfg!(target_endian = "big") { [halves[1], halves[0]] } else { halves };
    // Reading the low half as signed borrows one from the high half.
    (high as f64 + f64::from(low < 0)) * 2_f64.powi(128) + from_i128(low)
}

//! Vectors at one byte a number. A search reads a quarter as much through these, and they bound
//! each distance closely enough that few need to be worked out exactly.

use pulp::Arch;

use super::{Metric, Vector};

/// With this many dimensions, the sum of the products of two kinds of code still fits 32 bits.
const DIMENSIONS_MAX: usize = 4096;
const STORED_CODE_MAX: f64 = 127.0;
const TARGET_CODE_MAX: f64 = 4095.0;
/// A bound is widened by this part of its terms, which is far more than rounding changes them.
const SLACK: f64 = 1e-9;

/// What stands beside the codes of a vector. The default is that of no vector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantized {
    /// There is one code for each.
    pub dimensions: usize,
    /// A code times this is about the number that it stands for.
    scale: f64,
    /// The distance between the vector and what its codes stand for.
    error: f64,
    norm: f64,
}

impl Vector {
    /// Also gives the codes.
    pub fn quantized(&self) -> (Quantized, Vec<i8>) {
        self.quantize(STORED_CODE_MAX, |code| code as i8)
    }

    fn quantize<C>(&self, code_max: f64, narrow: fn(i32) -> C) -> (Quantized, Vec<C>) {
        let largest = self.elements.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs()));
        let (scale, mut squared_error) = (f64::from(largest) / code_max, 0.0);
        let codes = self.elements.iter().map(|element| {
            let element = f64::from(*element);
            let code = (element / scale + 0.5_f64.copysign(element)) as i32;
            squared_error += (element - f64::from(code) * scale).powi(2);
            narrow(code)
        });
        let codes: Vec<_> = codes.collect();
        let (error, norm) = (squared_error.sqrt(), self.squared_norm.sqrt());
        (Quantized { dimensions: codes.len(), scale, error, norm }, codes)
    }
}

/// The target of a search, ready to be held against many quantized vectors.
pub(crate) struct Probe {
    metric: Metric,
    target: Quantized,
    codes: Vec<i16>,
    instructions: Arch,
}

impl Probe {
    pub(crate) fn new(target: &Vector, metric: Metric) -> Option<Self> {
        let (target, codes) = target.quantize(TARGET_CODE_MAX, |code| code as i16);
        let instructions = Arch::new();
        (codes.len() <= DIMENSIONS_MAX).then_some(Self { metric, target, codes, instructions })
    }

    /// What [`Metric::distance`] would give if the vector were as near as its codes allow.
    pub(crate) fn nearest_possible(&self, vector: &Quantized, codes: &[i8]) -> Option<f64> {
        let target = &self.target;
        if vector.dimensions != target.dimensions {
            return None;
        }
        let sum = self.instructions.dispatch(
            #[inline(always)]
            || dot(codes, &self.codes),
        );
        // By the Cauchy-Schwarz inequality, each error moves the product by at most this.
        let doubt = vector.error * target.norm + (vector.norm + vector.error) * target.error;
        let norms = vector.norm * target.norm;
        let product = f64::from(sum) * vector.scale * target.scale + doubt + SLACK * norms;
        Some(match self.metric {
            Metric::Cosine if norms == 0.0 => 0.0,
            Metric::Cosine => product / norms,
            Metric::DotProduct => product,
            Metric::Euclidean => {
                let squares = (vector.norm.powi(2) + target.norm.powi(2)) * (1.0 - SLACK);
                (squares - 2.0 * product).max(0.0).sqrt()
            }
        })
    }
}

/// Inlining lets it be compiled for each set of vector instructions that its caller chooses among.
#[inline(always)]
fn dot(left: &[i8], right: &[i16]) -> i32 {
    left.iter().zip(right).map(|(x, y)| i32::from(*x) * i32::from(*y)).sum()
}

#[cfg(test)]
mod tests {
    use cosmolite_model::Value;

    use super::*;

    #[test]
    fn no_vector_is_nearer_than_its_codes_allow_and_few_are_much_further() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = |dimensions: usize, size: f64| {
            let numbers = (0..dimensions).map(|_| Value::from((random.f64() - 0.5) * size));
            Vector::from_value(&Vec::from_iter(numbers).into()).unwrap()
        };
        for dimensions in [1, 3, 50, 384, DIMENSIONS_MAX] {
            for size in [0.0, 1e-42, 1e-9, 1.0, 3e38] {
                let target = vector(dimensions, size);
                for other in [target.clone(), vector(dimensions, size), vector(dimensions, 1.0)] {
                    let (quantized, codes) = other.quantized();
                    for metric in [Metric::Cosine, Metric::DotProduct, Metric::Euclidean] {
                        let probe = Probe::new(&target, metric).unwrap();
                        let bound = probe.nearest_possible(&quantized, &codes).unwrap();
                        let gap = bound - metric.distance(&other, &target).unwrap();
                        let gap = if metric.is_similarity() { gap } else { -gap };
                        assert!(gap >= 0.0, "{dimensions} {size} {metric:?}");
                        assert!(gap < 0.02 || size != 1.0 || metric != Metric::Cosine);
                    }
                }
            }
        }
    }
}

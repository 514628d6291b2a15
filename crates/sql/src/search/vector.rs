//! Vectors and the distances between them.

use cosmolite_model::json::JsonView;
use cosmolite_model::{Number, Value};

/// A 32-bit float holds every value of each of them.
pub const VECTOR_DATA_TYPES: [&str; 4] = ["float32", "float16", "int8", "uint8"];

/// Sums kept apart, so that the compiler may use vector instructions.
const LANES: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    #[default]
    Cosine,
    DotProduct,
    Euclidean,
}

impl Metric {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Cosine, Self::DotProduct, Self::Euclidean];
        all.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cosine => "cosine",
            Self::DotProduct => "dotproduct",
            Self::Euclidean => "euclidean",
        }
    }

    /// Whether a greater result means nearer.
    pub(crate) fn is_similarity(self) -> bool {
        self != Self::Euclidean
    }

    /// `None` if the dimensions differ.
    pub(crate) fn distance(self, left: &Vector, right: &Vector) -> Option<f64> {
        let (a, b) = (&*left.elements, &*right.elements);
        (a.len() == b.len()).then(|| match self {
            Self::Cosine if left.squared_norm == 0.0 || right.squared_norm == 0.0 => 0.0,
            // One root of the product gives the service's last digit.
            Self::Cosine => dot(a, b) / (left.squared_norm * right.squared_norm).sqrt(),
            Self::DotProduct => dot(a, b),
            Self::Euclidean => sum_over(a, b, |x, y| (x - y) * (x - y)).sqrt(),
        })
    }

    /// As [`Self::distance`], but greater for nearer vectors whatever the metric.
    pub(crate) fn score(self, left: &Vector, right: &Vector) -> Option<f64> {
        self.distance(left, right).map(|distance| self.score_at(distance))
    }

    pub(crate) fn score_at(self, distance: f64) -> f64 {
        if self.is_similarity() { distance } else { 1.0 / (1.0 + distance) }
    }
}

/// An array of one number or more, each within the range of a 32-bit float.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    pub(super) elements: Box<[f32]>,
    pub(super) squared_norm: f64,
}

impl Vector {
    pub fn from_text(array: JsonView<'_>) -> Option<Self> {
        Self::of(array.elements().map(JsonView::as_number))
    }

    pub(crate) fn from_value(array: &Value) -> Option<Self> {
        Self::of(array.as_array()?.iter().map(Value::as_number))
    }

    fn of(numbers: impl Iterator<Item = Option<Number>>) -> Option<Self> {
        let narrowed = numbers.map(|number| Some(number?.as_f64() as f32));
        let elements: Box<[f32]> = narrowed.collect::<Option<_>>()?;
        let squared_norm = dot(&elements, &elements);
        let is_vector = !elements.is_empty() && squared_norm.is_finite();
        is_vector.then_some(Self { elements, squared_norm })
    }

    pub(crate) fn size_bytes(&self) -> usize {
        size_of_val(&*self.elements)
    }
}

fn dot(left: &[f32], right: &[f32]) -> f64 {
    sum_over(left, right, |x, y| x * y)
}

/// Adds in double precision, and in the same order on every machine.
fn sum_over(left: &[f32], right: &[f32], term: impl Fn(f64, f64) -> f64) -> f64 {
    let (left, left_rest) = left.as_chunks::<LANES>();
    let (right, right_rest) = right.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (xs, ys) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += term(xs[lane].into(), ys[lane].into());
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(x, y)| term((*x).into(), (*y).into()));
    sums.into_iter().chain(rest).sum()
}

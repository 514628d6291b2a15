//! The box around a shape, by which an index finds it.

use cosmolite_model::json::JsonView;

use super::relate::Place;
use super::{Point, Shape, Space};
use crate::datum::Datum;
use crate::path::ItemPath;

/// No way over the ellipsoid is shorter than this many metres for each radian.
const EARTH_RADIUS_MIN: f64 = 6_335_000.0;
/// A box is widened by this part of its coordinates, which is far more than rounding moves a point.
const SLACK: f64 = 1e-9;
/// Past this the predicates overflow and may hold for any shape.
const COORDINATE_MAX: f64 = 1e70;

/// The shapes at one path of each document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapePath {
    pub path: ItemPath,
    pub(crate) planar: bool,
}

impl ShapePath {
    pub(crate) fn space(&self) -> Space {
        if self.planar { Space::Plane } else { Space::Earth }
    }

    /// The box around all the valid shapes that the item has here.
    pub fn bounds_in(&self, item: JsonView<'_>) -> Option<Bounds> {
        let mut all = None::<Bounds>;
        self.path.for_each_value(item, &mut |value| {
            if let Ok(shape) = Shape::parse(&Datum::from(value).into_value(), self.space()) {
                let own = shape.bounds(0.0);
                all = Some(all.map_or(own, |all| all.union(&own)));
            }
        });
        all
    }
}

/// A box in three dimensions, so that the poles and the antimeridian need no care.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: [f64; 3],
    pub max: [f64; 3],
}

impl Bounds {
    const EVERYWHERE: Self = Self { min: [-COORDINATE_MAX; 3], max: [COORDINATE_MAX; 3] };

    pub fn meets(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    fn around(Point(x, y, z): Point, margin: f64) -> Self {
        let margin = margin + SLACK * (x.abs() + y.abs() + z.abs());
        Self { min: [x, y, z].map(|it| it - margin), max: [x, y, z].map(|it| it + margin) }
    }
}

impl Shape {
    /// A box that has every point within `distance` of the shape.
    pub(crate) fn bounds(&self, distance: f64) -> Bounds {
        let on_earth = self.space == Space::Earth;
        let reach = distance.max(0.0) / if on_earth { EARTH_RADIUS_MIN } else { 1.0 };
        let reach = reach * (1.0 + SLACK);
        let of_edges = self.edges().flat_map(|(start, end)| {
            // An arc stands off its chord by no more than a quarter of the chord's square.
            let bulge = if on_earth { (end - start).length().powi(2) / 4.0 } else { 0.0 };
            [start, end].map(|point| Bounds::around(point, reach + bulge))
        });
        // Inside a polygon the sphere goes further along an axis than on its edges only where that
        // axis comes out.
        let axes = [Point(1.0, 0.0, 0.0), Point(0.0, 1.0, 0.0), Point(0.0, 0.0, 1.0)];
        let poles = axes.into_iter().flat_map(|axis| [axis, axis * -1.0]);
        let is_covered = |pole: &Point| {
            on_earth && self.polygons.iter().any(|it| it.place(*pole, self.space) > Place::Outside)
        };
        let all = of_edges.chain(poles.filter(is_covered).map(|pole| Bounds::around(pole, reach)));
        let is_moderate = |it: &Bounds| Bounds::EVERYWHERE.union(it) == Bounds::EVERYWHERE;
        all.reduce(|all, next| all.union(&next)).filter(is_moderate).unwrap_or(Bounds::EVERYWHERE)
    }
}

//! How shapes lie to each other. Every edge of one is held against every edge of the other.

use super::{Edge, Point, Polygon, Shape, Space, edges_of};

/// A function cannot be interrupted, so this bounds its time.
const PAIRS_MAX: usize = 4_000_000;
/// A polygon may have 4,096 points on the service. Testing two edges for a crossing is cheap.
const EDGE_PAIRS_MAX: usize = 4096 * 4096 / 2;
/// How far to step off an edge to be beside it, as a part of its length.
const SIDESTEP: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "A spatial function would compare more than {PAIRS_MAX} pairs of points. Simplify the shapes."
)]
pub struct TooComplex;

type Result<T> = std::result::Result<T, TooComplex>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Outside,
    Boundary,
    Inside,
}

impl Shape {
    pub(crate) fn intersects(&self, other: &Self) -> Result<bool> {
        other.check_pairs(self.vertices().count())?;
        let reaches =
            |from: &Self, to: &Self| from.vertices().any(|it| to.place(it) > Place::Outside);
        let crosses = |edge| other.edges().any(|it| self.space.crossing(edge, it).is_some());
        Ok(reaches(self, other) || reaches(other, self) || self.edges().any(crosses))
    }

    /// No part of it is outside the other, and some part is off the other's boundary.
    pub(crate) fn is_within(&self, other: &Self) -> Result<bool> {
        let mut samples = self.samples(other)?;
        samples.extend(self.polygons.iter().filter_map(|it| it.inner_point(self.space)));
        other.check_pairs(samples.len())?;
        let places: Vec<_> = samples.into_iter().map(|sample| other.place(sample)).collect();
        if places.contains(&Place::Outside) || !places.contains(&Place::Inside) {
            return Ok(false);
        }
        if self.polygons.is_empty() {
            return Ok(true);
        }
        // It may yet surround a hole of the other.
        let boundary = other.samples(self)?;
        self.check_pairs(boundary.len())?;
        other.check_pairs(boundary.len())?;
        let is_surrounded = |point| {
            self.polygons.iter().any(|polygon| polygon.place(point, self.space) == Place::Inside)
                && other.place(point) == Place::Boundary
        };
        Ok(!boundary.into_iter().any(is_surrounded))
    }

    /// Whether two edges of one polygon cross, away from their ends.
    pub(crate) fn crosses_itself(&self) -> Result<bool> {
        let sizes = self.polygons.iter().map(|polygon| polygon.edges().count());
        if sizes.map(|edges| edges.saturating_mul(edges) / 2).sum::<usize>() > EDGE_PAIRS_MAX {
            return Err(TooComplex);
        }
        let cross = |edge: Edge, other: Edge| {
            let is_end = |it: Point| [edge.0, edge.1, other.0, other.1].iter().any(|e| e.is_at(it));
            self.space.crossing(edge, other).is_some_and(|point| !is_end(point))
        };
        Ok(self.polygons.iter().any(|polygon| {
            let edges = Vec::from_iter(polygon.edges());
            (0..edges.len()).any(|at| edges[..at].iter().any(|other| cross(edges[at], *other)))
        }))
    }

    /// Refuses to hold too many points against this shape.
    fn check_pairs(&self, points: usize) -> Result<()> {
        let pairs = points.saturating_mul(self.vertices().count());
        if pairs > PAIRS_MAX { Err(TooComplex) } else { Ok(()) }
    }

    fn place(&self, point: Point) -> Place {
        if self.line_edges().any(|edge| self.space.touches(edge, point)) {
            return Place::Inside;
        }
        let places = self.polygons.iter().map(|polygon| polygon.place(point, self.space));
        places.max().unwrap_or(Place::Outside)
    }

    /// Its vertices, and a point of each piece into which the other shape cuts its edges. Each
    /// piece lies in one place of that shape, so these stand for all points of the edges.
    fn samples(&self, other: &Self) -> Result<Vec<Point>> {
        other.check_pairs(self.vertices().count())?;
        let mut samples = Vec::from_iter(self.vertices());
        for edge in self.edges().filter(|(start, end)| start != end) {
            let mut cuts = vec![edge.0, edge.1];
            cuts.extend(other.edges().filter_map(|it| self.space.crossing(edge, it)));
            cuts.extend(other.vertices().filter(|vertex| self.space.touches(edge, *vertex)));
            cuts.sort_by(|a, b| (*a - edge.0).length().total_cmp(&(*b - edge.0).length()));
            samples.extend(edges_of(&cuts).map(|piece| middle(piece, self.space)));
        }
        Ok(samples)
    }
}

impl Polygon {
    pub(super) fn place(&self, point: Point, space: Space) -> Place {
        if self.edges().any(|edge| space.touches(edge, point)) {
            return Place::Boundary;
        }
        let is_inside = space.encloses(&self.shell, point) != self.is_inverted(space)
            && !self.holes.iter().any(|hole| space.encloses(hole, point));
        if is_inside { Place::Inside } else { Place::Outside }
    }

    fn inner_point(&self, space: Space) -> Option<Point> {
        let (start, end) = self.edges().find(|(start, end)| start != end)?;
        let middle = middle((start, end), space);
        let step = space.up(middle).cross(end - start) * SIDESTEP;
        let beside = [middle + step, middle - step].map(|point| space.project(point));
        beside.into_iter().find(|point| self.place(*point, space) == Place::Inside)
    }
}

fn middle((start, end): Edge, space: Space) -> Point {
    space.project((start + end) * 0.5)
}

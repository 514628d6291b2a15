//! GeoJSON shapes, on the Earth or on a plane.
//!
//! A position is a point in three dimensions: on the unit sphere, or on the plane `z = 1`. In both
//! an edge lies in a plane through the origin, so one set of predicates serves both, and neither
//! the poles nor the antimeridian is a special case. Only metres need the ellipsoid.

mod bounds;
mod geojson;
mod measure;
mod relate;
mod space;

pub use self::bounds::{Bounds, ShapePath};
pub(crate) use self::relate::TooComplex;
pub(crate) use self::space::Space;
use self::space::{Edge, Point};

/// Any GeoJSON geometry. It has at least one edge.
pub(crate) struct Shape {
    space: Space,
    /// Lines, and points as lines of no length.
    lines: Vec<Vec<Point>>,
    polygons: Vec<Polygon>,
}

struct Polygon {
    shell: Ring,
    holes: Vec<Ring>,
}

struct Ring {
    /// The last is the first again.
    points: Vec<Point>,
    /// Of its smaller side, on the plane or the unit sphere. Negative if it runs clockwise.
    area: f64,
}

impl Shape {
    fn edges(&self) -> impl Iterator<Item = Edge> {
        self.line_edges().chain(self.polygons.iter().flat_map(Polygon::edges))
    }

    fn line_edges(&self) -> impl Iterator<Item = Edge> {
        self.lines.iter().flat_map(|line| edges_of(line))
    }

    fn vertices(&self) -> impl Iterator<Item = Point> {
        let rings = self.polygons.iter().flat_map(Polygon::rings).map(|ring| &ring.points);
        self.lines.iter().chain(rings).flatten().copied()
    }
}

impl Polygon {
    /// On the Earth a shell has the polygon on its left, even if that is the larger side.
    fn is_inverted(&self, space: Space) -> bool {
        space == Space::Earth && self.shell.area < 0.0
    }

    fn rings(&self) -> impl Iterator<Item = &Ring> {
        std::iter::once(&self.shell).chain(&self.holes)
    }

    fn edges(&self) -> impl Iterator<Item = Edge> {
        self.rings().flat_map(|ring| edges_of(&ring.points))
    }
}

fn edges_of(points: &[Point]) -> impl Iterator<Item = Edge> {
    points.windows(2).map(|pair| (pair[0], pair[1]))
}
